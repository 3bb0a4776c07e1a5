#include "runtime/graph/function_shapes.h"

#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

using FactsList = std::vector<TensorFacts>;

// Null unless it exists and fits the node.
std::shared_ptr<const CallGraph> FittingBody(const Node& node, const NameAttrList& function) {
  const NodeInfo& info = *node.info();
  const std::shared_ptr<const CallGraph> body =
      BodyOf(function, node.functions()).value_or(nullptr);
  const DataTypeSlice types =
      DataTypeSlice(info.input_types).subspan(FirstArgument(FunctionUseOf(info)));
  const bool fits = body != nullptr && CheckSignature("", *body, types, info.output_types).ok();
  return fits ? body : nullptr;
}

std::optional<FactsList> InferBranches(const Node& node, const FactsList& arguments,
                                       BodyInference infer_body) {
  std::optional<FactsList> outputs;
  for (const NameAttrList* function : FunctionsOf(*node.info())) {
    const std::shared_ptr<const CallGraph> body = FittingBody(node, *function);
    std::optional<FactsList> results = body ? infer_body(*body, arguments) : std::nullopt;
    if (!results) return std::nullopt;
    for (size_t i = 0; outputs && i < results->size(); ++i) (*results)[i].Relax((*outputs)[i]);
    outputs = std::move(results);
  }
  return outputs;
}

// Starts from the first values, and forgets what an iteration changes until none changes anything.
std::optional<FactsList> InferLoop(const Node& node, FactsList variables,
                                   BodyInference infer_body) {
  const std::shared_ptr<const CallGraph> body = FittingBody(node, node.attrs().at("body").func());
  if (body == nullptr) return std::nullopt;
  std::vector<size_t> changing;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (PassesOnArgument(*body, static_cast<int>(i))) continue;
    variables[i] = {variables[i].shape, variables[i].contents};
    changing.push_back(i);
  }
  for (bool changed = true; changed;) {
    const std::optional<FactsList> next = infer_body(*body, variables);
    if (!next) return std::nullopt;
    changed = false;
    for (const size_t i : changing) changed |= variables[i].Relax((*next)[i]);
  }
  return variables;
}

}  // namespace

std::optional<FactsList> InferThroughFunctions(const Node& node, FactsList inputs,
                                               BodyInference infer_body) {
  const FunctionUse use = FunctionUseOf(*node.info());
  if (use == FunctionUse::kWhile) return InferLoop(node, std::move(inputs), infer_body);
  inputs.erase(inputs.begin(), inputs.begin() + FirstArgument(use));
  return InferBranches(node, inputs, infer_body);
}

}  // namespace graphrun
