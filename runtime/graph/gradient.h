// REGISTER_GRADIENT, and what a gradient function sees.
//
//   REGISTER_GRADIENT("Sigmoid", [](const ForwardOp& op) -> Gradients {
//     const Value y = op.output();
//     return {op.grad() * y * (1 - y)};
//   });
//
// A gradient function builds ordinary nodes, so its result can be differentiated in turn. Those
// that turn out not to be needed are dropped. For complex tensors it follows TensorFlow: the
// gradient for z is d/dRe(z) + i d/dIm(z).
#ifndef GRAPHRUN_RUNTIME_GRAPH_GRADIENT_H_
#define GRAPHRUN_RUNTIME_GRAPH_GRADIENT_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/graph/builder.h"

namespace graphrun::build {

// The gradient for one tensor: none, a dense tensor, or some of its rows. That for a resource
// handle is the gradient for its variable, and that for a list is a list.
class Gradient {
 public:
  Gradient() = default;
  Gradient(Value dense) : values_(dense) {}

  // Zeros with `row_count` rows, to which `rows[i]` is added at `indices[i]`. `indices` is a
  // vector.
  static Gradient Rows(Value rows, Value indices, Value row_count);

  explicit operator bool() const { return static_cast<bool>(values_); }
  bool is_sparse() const { return static_cast<bool>(indices_); }

  Value values() const { return values_; }
  Value indices() const { return indices_; }
  Value row_count() const { return row_count_; }

  // The same rows with other values, for an op that is linear and acts on each element alone.
  Gradient WithValues(Value values) const;

  Value Dense() const;

 private:
  Value values_;
  Value indices_;
  Value row_count_;
};

// One for each input. Those that are left off the end are none.
using Gradients = std::vector<Gradient>;

// Sparse if all of them are. None if there are none.
Gradient Sum(const Gradients& terms);

// The node that is being differentiated.
class ForwardOp {
 public:
  ForwardOp(Builder* builder, const Node* node, Gradients output_gradients,
            std::vector<bool> wanted_inputs, std::string_view source)
      : builder_(builder),
        node_(node),
        output_gradients_(std::move(output_gradients)),
        wanted_inputs_(std::move(wanted_inputs)),
        source_(source) {}

  Builder& builder() const { return *builder_; }
  const Node& node() const { return *node_; }
  const std::string& type() const { return node_->op(); }
  const AttrMap& attrs() const { return node_->attrs(); }
  const AttrValue& attr(std::string_view name) const { return attrs().at(name); }

  int num_inputs() const { return node_->num_inputs(); }
  int num_outputs() const { return node_->num_outputs(); }
  Value input(int index = 0) const { return {builder_, node_->input(index)}; }
  Value output(int index = 0) const { return Value(builder_, node_->output(0)).sibling(index); }

  // The gradient for an output: dense, and zeros if it has none.
  Value grad(int index = 0) const;

  // The same as it arrived: none, dense or sparse. At least one output has one.
  const Gradient& incoming(int index = 0) const { return output_gradients_.at(index); }

  // Whether anyone needs the gradient for an input. It is no fault to give it all the same.
  bool wants(int input) const { return wanted_inputs_.at(input); }

  // Tells this differentiation from all others of the graph.
  std::string_view source() const { return source_; }

 private:
  Builder* builder_;
  const Node* node_;
  Gradients output_gradients_;
  std::vector<bool> wanted_inputs_;
  std::string_view source_;
  mutable absl::flat_hash_map<int, Value> dense_;
};

// It may throw BuildError, for a case that it cannot handle.
using GradientFunction = std::function<Gradients(const ForwardOp&)>;

// The registry is shared by the whole process, and these functions are thread-safe.

// An empty `function` marks the op as not differentiable: no gradient flows through it, and that is
// no error. Returns true, so that it can initialise a static variable.
bool RegisterGradient(std::string_view op, GradientFunction function);

// Null for an op with neither a gradient nor a mark; an error for one with two. The result lives as
// long as the process.
StatusOr<const GradientFunction*> FindGradient(std::string_view op);

}  // namespace graphrun::build

#define REGISTER_GRADIENT(op, ...)                                             \
  [[maybe_unused]] static const bool GRAPHRUN_UNIQUE_NAME(graphrun_gradient) = \
      ::graphrun::build::RegisterGradient(op, __VA_ARGS__)

#define REGISTER_NOT_DIFFERENTIABLE(op) REGISTER_GRADIENT(op, nullptr)

#endif  // GRAPHRUN_RUNTIME_GRAPH_GRADIENT_H_
