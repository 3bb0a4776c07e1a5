#include "ops/xla/function_computation.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "ops/each_element_trait.h"
#include "runtime/graph/attr_rules.h"
#include "runtime/graph/body_survey.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/op_roles.h"

namespace graphrun::hlo {
namespace {

bool IsOfRankZero(Value x) { return x.rank() == 0; }

// By node id: whether the results are computed from it.
std::vector<bool> FindReadNodes(const CallGraph& body) {
  std::vector<bool> is_read(body.graph.num_nodes());
  is_read[body.results->id()] = true;
  for (int id = body.results->id(); id >= 0; --id) {
    if (!is_read[id]) continue;
    for (const Output input : body.graph.nodes()[id]->inputs()) is_read[input.node->id()] = true;
  }
  return is_read;
}

// Whether the node's scalar can only be that of its first input.
bool MovesItsScalar(const Node& node, const Values& inputs, const Values& outputs) {
  const RegisteredOp& op = *node.info()->registration;
  const bool moves = op.trait<trait::Reshapes>() != nullptr || node.op() == "EnsureShape" ||
                     (!op.moved_input.empty() && op.moved_input == op.def.inputs[0].name);
  return moves && outputs.size() == 1 && IsOfRankZero(inputs[0]) && IsOfRankZero(outputs[0]);
}

// Copies a function, and those that it calls, to where its arguments are.
class ScalarFunctionCopier {
 public:
  explicit ScalarFunctionCopier(const Values& arguments) : builder_(arguments.at(0).builder()) {
    for (const Value x : arguments) varying_.insert(Shaped(x, TensorShape()).output());
  }

  bool broadcasts() const { return broadcasts_; }

  Values Copy(const CallGraph& body, const Values& arguments) {
    nodes_left_ -= body.graph.num_nodes();
    Require(nodes_left_ >= 0, "its function has too many nodes");
    const std::vector<bool> is_read = FindReadNodes(body);
    std::vector<Values> copies(body.graph.num_nodes());
    const auto inputs_of = [&copies](const Node& node) {
      Values inputs;
      for (const Output x : node.inputs()) inputs.push_back(copies[x.node->id()].at(x.index));
      return inputs;
    };
    for (const Node* node : body.graph.nodes()) {
      if (const int index = FeedIndex(*node); index >= 0) {
        copies[node->id()] = {arguments.at(index)};
      } else if (is_read[node->id()] && node != body.results) {
        Require(node->is_pure() || node->runs_functions(), *node,
                " of its function has state or v1 control flow");
        Require(RefusedAttrsOf(*node).empty(), *node, " of its function has the unknown attr ",
                RefusedAttrsOf(*node));
        copies[node->id()] = CopyNode(*node, inputs_of(*node));
      }
    }
    return inputs_of(*body.results);
  }

 private:
  Values CopyNode(const Node& node, const Values& inputs) {
    if (node.trait<trait::ForwardsInputs>() != nullptr) return inputs;
    if (FunctionUseOf(*node.info()) == FunctionUse::kCall) {
      return Copy(*OrThrow(BodyOf(node.attrs().at("f").func(), node.functions())), inputs);
    }
    const bool has_scalars = std::ranges::all_of(inputs, IsOfRankZero);
    // Only the second of these two broadcasts.
    const std::string op = has_scalars && node.op() == "Select" ? "SelectV2" : node.op();
    const Node& copy = *builder_.AddNode(op, {inputs.begin(), inputs.end()}, node.attrs());
    Values outputs;
    for (int i = 0; i < copy.num_outputs(); ++i) outputs.emplace_back(&builder_, copy.output(i));
    if (MovesItsScalar(copy, inputs, outputs)) return {inputs[0]};
    if (std::ranges::none_of(inputs, [this](Value x) { return varying_.contains(x.output()); })) {
      return outputs;
    }
    for (const Value y : outputs) varying_.insert(y.output());
    const bool acts_on_each = copy.trait<trait::Elementwise>() != nullptr ||
                              copy.trait<trait::ActsOnEachElement>() != nullptr ||
                              copy.trait<trait::FillsLike>() != nullptr;
    broadcasts_ &= acts_on_each && has_scalars && std::ranges::all_of(outputs, IsOfRankZero);
    return outputs;
  }

  Builder& builder_;
  absl::flat_hash_set<Output> varying_;  // The tensors that depend on the arguments.
  bool broadcasts_ = true;
  int64_t nodes_left_ = 10'000;  // A body is copied for each place where it is applied.
};

// Each level of bodies within bodies would multiply the work of lowering.
void CheckCanBeABody(const std::string& name, const std::shared_ptr<const CallGraph>& body) {
  for (const Node* node : WithFunctionBodies(body->graph.nodes())) {
    if (!node->is_known()) {
      throw BuildError(
          errors::Unimplemented("function '", name, "' has the unknown op ", node->op()));
    }
    if (node->runs_functions() && IsLoweredLate(*node->info())) {
      throw BuildError(
          errors::Unimplemented("function '", name, "' has ", *node, ", which has a body in turn"));
    }
  }
  Require(BodySurvey().Of(body).is_transparent, "function '", name,
          "' is recursive, or calls one that is missing or does not fit");
}

}  // namespace

Computation ComputationOf(Builder& builder, const std::string& name,
                          const std::shared_ptr<const CallGraph>& body) {
  CheckCanBeABody(name, body);
  Values like;
  for (const DataType dtype : body->feed_types)
    like.push_back(builder.Op("Placeholder", {}, {{"dtype", dtype}}));
  bool broadcasts = false;
  NameAttrList function = build::FunctionOf(name, like, [&](const Values& arguments) {
    ScalarFunctionCopier copier(arguments);
    Values results = copier.Copy(*body, arguments);
    for (const Value y : results) {
      Require(y.rank() <= 0, "function '", name, "' must return scalars, found shape ", y.shape());
    }
    broadcasts = copier.broadcasts() && std::ranges::all_of(results, IsOfRankZero);
    return results;
  });
  return {std::move(function), {}, broadcasts};
}

}  // namespace graphrun::hlo
