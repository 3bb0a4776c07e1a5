#include "runtime/graph/late_lowering.h"

#include <algorithm>

namespace graphrun {

std::vector<int> FixedInputsOf(const NodeInfo& node) {
  std::vector<int> positions;
  for (const std::string_view name : node.trait<trait::Lowered>()->fixed_inputs) {
    const ArgRange range = node.InputRange(name).value();
    for (int i = range.begin; i < range.end; ++i) positions.push_back(i);
  }
  return positions;
}

KnownInputs KnownInputsOf(const Node& node, ShapeRefiner& refiner) {
  KnownInputs known{.library = node.functions()};
  for (const Output input : node.inputs()) {
    TensorFacts& facts = known.facts.emplace_back(refiner.FactsOf(input));
    const Tensor* scalar = facts.shape.dims() == 0 ? refiner.Evaluate(input) : nullptr;
    if (scalar != nullptr) facts.value = *scalar;
  }
  return known;
}

bool IsAllKnown(const NodeInfo& node, const KnownInputs& known) {
  const auto has_sizes = [](const TensorFacts& facts) { return facts.shape.IsFullyDefined(); };
  const auto has_value = [&known](int input) { return known.facts[input].value.IsInitialized(); };
  return std::ranges::all_of(known.facts, has_sizes) &&
         std::ranges::all_of(FixedInputsOf(node), has_value);
}

StatusOr<NameAttrList> LowerLate(const NodeInfo& node, const KnownInputs& known) {
  for (size_t i = 0; i < known.facts.size(); ++i) {
    if (!known.facts[i].shape.unknown_rank()) continue;
    return errors::Unimplemented("the rank of its input ", i,
                                 " is not known; declare the shapes of the graph's inputs");
  }
  return node.trait<trait::Lowered>()->function_for(node, &known);
}

}  // namespace graphrun
