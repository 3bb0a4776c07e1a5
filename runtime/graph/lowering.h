// Defining an op by ordinary ops, which are then inlined, fused and differentiated like any others.
//
//   std::vector<Value> Cube(Lowering& node) {
//     const Value x = node.input(0);
//     return {x * x * x};
//   }
//   REGISTER_OP("Cube").Input("x: float").Output("y: float").Trait(LoweredBy<Cube>());
//
// That happens on import. A function that needs its inputs' ranks, or values, is LoweredLateBy:
// see late_lowering.h.
#ifndef GRAPHRUN_RUNTIME_GRAPH_LOWERING_H_
#define GRAPHRUN_RUNTIME_GRAPH_LOWERING_H_

#include <string>
#include <vector>

#include "runtime/graph/builder.h"
#include "runtime/graph/call_graph.h"
#include "runtime/registry/lowered_trait.h"

namespace graphrun::build {

// The node that is being lowered. Nothing is known of its inputs but their dtypes, unless it is
// lowered late: then they have ranks, and those whose values are known are constants.
class Lowering {
 public:
  // Returns the node's outputs. It throws BuildError for attrs that it cannot express.
  using Function = std::vector<Value> (*)(Lowering&);

  static StatusOr<NameAttrList> FunctionFor(const NodeInfo& node, const KnownInputs* known,
                                            Function lower);

  const AttrMap& attrs() const { return node_.attrs; }
  const AttrValue& attr(std::string_view name) const { return attrs().at(name); }
  int num_inputs() const { return static_cast<int>(node_.input_types.size()); }
  int num_outputs() const { return static_cast<int>(node_.output_types.size()); }
  DataType output_type(int index) const { return node_.output_types.at(index); }
  Value input(int index);
  std::vector<Value> inputs(std::string_view arg_name);
  Builder& builder() { return builder_; }

 private:
  Lowering(const NodeInfo& node, const KnownInputs* known, CallGraph* body)
      : node_(node), known_(known), body_(body), builder_(&body->graph) {}

  const NodeInfo& node_;
  const KnownInputs* known_;
  CallGraph* body_;
  Builder builder_;
  std::vector<Value> inputs_;  // Up to the last that has been asked for.
};

// While it lives, it is the scope of the nodes that are added to the graph of `any`. A user does
// not know those nodes, so the name of one that may fail should say what it checks.
class ScopedNames {
 public:
  ScopedNames(Value any, std::string scope);
  ScopedNames(const ScopedNames&) = delete;
  ScopedNames& operator=(const ScopedNames&) = delete;
  ~ScopedNames();

 private:
  Builder& builder_;
  std::string outer_;
};

template <Lowering::Function kLower>
trait::Lowered LoweredBy() {
  return {[](const NodeInfo& node, const KnownInputs* known) {
    return Lowering::FunctionFor(node, known, kLower);
  }};
}

// The function may throw where it lacks a size, or the value of one of `fixed_inputs`. It is then
// tried again when the node runs, with all of those.
template <Lowering::Function kLower>
trait::Lowered LoweredLateBy(std::vector<std::string_view> fixed_inputs = {}) {
  return {LoweredBy<kLower>().function_for, /*is_late=*/true, std::move(fixed_inputs)};
}

}  // namespace graphrun::build

#endif  // GRAPHRUN_RUNTIME_GRAPH_LOWERING_H_
