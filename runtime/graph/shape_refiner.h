// Runs shape functions over a graph, node by node, and works out the values that they ask for.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SHAPE_REFINER_H_
#define GRAPHRUN_RUNTIME_GRAPH_SHAPE_REFINER_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "runtime/graph/graph.h"
#include "runtime/graph/size_arithmetic.h"
#include "runtime/graph/tensor_facts.h"
#include "runtime/registry/shape_handle.h"

namespace graphrun {

// A small tensor that depends on constants alone is evaluated, by the ordinary CPU kernels, when a
// shape function asks for it. Unknown sizes are symbols and expressions of them, and so are the
// elements of the integer tensors that derive from shapes.
//
// What is said of a tensor holds in every run that computes it. That may rest on its node, or one
// before it, not having failed: the sum of [n] and [4] has shape [4]. A number that an op is given
// as a size is taken not to have overflowed its dtype.
class ShapeRefiner {
 public:
  // Whether a variable is taken to keep the shape that it declares. An assignment that does not
  // validate can change it, so nothing that a run relies on may assume so.
  enum class Variables { kAsDeclared, kUnknown };

  ShapeRefiner(int producer_version, Variables variables)
      : producer_version_(producer_version), variables_(variables) {}

  // Infers the outputs of `node` from those of its inputs; any not inferred yet count as unknown.
  // After an error, which names the node and its input shapes, the outputs are unknown.
  Status Infer(const Node& node);

  // Follows Graph::KeepOnly, which has returned `old_ids`.
  void Renumber(const std::vector<int>& old_ids);

  // What is known of an output.
  TensorFacts FactsOf(Output tensor);

  // Replaces what is known of an output of an inferred node.
  void Override(Output tensor, const TensorFacts& facts);

  // Adds what `shape` knows to the shape of an inferred output; false if they contradict.
  bool Refine(Output tensor, const PartialTensorShape& shape);

  PartialTensorShape ShapeOf(Output tensor) const { return HandleOf(tensor).ToPartialShape(); }

  // The same, with the identity of each dimension.
  shape_inference::ShapeHandle HandleOf(Output tensor) const;

  // The elements of a small integer or bool tensor that derives from shapes; else null.
  const shape_inference::PartialValue* PartialValueOf(Output tensor) const;

  // The value of a small tensor that follows from constants and shapes; else null.
  const Tensor* Evaluate(Output tensor);

  // For the expression() of dimensions and elements.
  SizeAlgebra& algebra() { return arena_.algebra(); }

  // The value of a tensor that follows from shapes, such as a known part of Shape's output. Null
  // for any other.
  const Tensor* ValueFromShapes(Output tensor) const;

 private:
  class NodeInputs;

  // What is known of few tensors, beyond the shape.
  struct Details {
    std::optional<SizeElements> elements;
    shape_inference::HandleData handle_data;
    Tensor value;
  };

  struct Knowledge {
    const Details& details() const;
    Details& mutable_details();

    shape_inference::ShapeHandle shape;
    std::unique_ptr<Details> details_if_any;
    bool may_be_evaluated = false;  // No value yet, but the node's inputs are constant.
  };

  const Knowledge* Find(Output tensor) const;
  Knowledge* Find(Output tensor);
  bool IsConstant(Output tensor) const;

  void EvaluateNodeOf(const Node& node);
  void SetElements(Output tensor, SizeElements elements);
  std::optional<SizeElements> ElementsOf(Output tensor);
  void FollowElements(const Node& node);
  void MoveElements(const Node& node);
  void CombineElements(const Node& node, SizeOperation operation);
  void ReduceElements(const Node& node, SizeOperation operation);

  int producer_version_;
  Variables variables_;
  shape_inference::ShapeArena arena_;
  std::vector<absl::InlinedVector<Knowledge, 1>> facts_;  // By node id, then by output.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SHAPE_REFINER_H_
