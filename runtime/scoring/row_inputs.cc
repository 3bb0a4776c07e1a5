#include "runtime/scoring/row_inputs.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/inputs.h"
#include "runtime/inspect/pixel_range.h"
#include "runtime/io/number.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun {
namespace {

struct FoundInput {
  InputInfo info;
  const Signature::Argument* argument = nullptr;
};

// A signature's input may be any tensor, so those come first, and cut off what is behind them.
std::vector<FoundInput> NeededInputs(const GraphView& view, const Signature* signature,
                                     Endpoints endpoints) {
  std::vector<FoundInput> found;
  if (signature != nullptr) {
    const std::vector<const Node*> nodes = NeededNodes(view.graph(), endpoints);
    const absl::flat_hash_set<const Node*> needed(nodes.begin(), nodes.end());
    for (const Signature::Argument& argument : signature->inputs) {
      const Output tensor = TensorNamed(view.graph(), argument.tensor);
      if (!needed.contains(tensor.node) || std::ranges::count(endpoints.feeds, tensor) > 0)
        continue;
      endpoints.feeds.push_back(tensor);
      found.push_back({DescribeInput(view, tensor), &argument});
    }
  }
  for (InputInfo& info : FindInputs(view, endpoints)) {
    // A default that a signature does not offer is the model's own business.
    if (signature == nullptr || info.is_required) found.push_back({std::move(info)});
  }
  return found;
}

RowInput AsRowInput(const FoundInput& found) {
  const InputInfo& info = found.info;
  RowInput input = {
      .name = info.tensor.index == 0 ? info.tensor.node->name() : info.tensor.name(),
      .tensor = info.tensor.name(),
      .dtype = info.dtype,
      .shape = info.shape,
      .is_optional = !info.is_required,
      .parses_examples = info.contents != nullptr &&
                         info.contents->description.find("Example") != std::string::npos,
      .features = info.features};
  if (!info.default_value.empty()) {
    const StatusOr<Tensor> value = ParseTensorLiteral(info.default_value, info.dtype);
    if (value.ok()) input.default_value = *value;
  }
  if (const Signature::Argument* argument = found.argument) {
    input.name = argument->key;
    if (input.dtype == DT_INVALID) input.dtype = argument->dtype;
    if (input.shape.unknown_rank()) input.shape = argument->shape;
    if (argument->default_value) input.default_value = argument->default_value;
    input.is_optional = argument->default_value || !info.default_value.empty();
  }
  return input;
}

}  // namespace

StatusOr<RowInputs> FindRowInputs(const GraphView& view, const Signature* signature,
                                  const Session& session, Endpoints endpoints, Feeds given) {
  RowInputs inputs = {.fixed = std::move(given)};
  endpoints.feeds.clear();
  for (const auto& [tensor, value] : inputs.fixed) endpoints.feeds.push_back(tensor);
  const std::vector<FoundInput> needed = NeededInputs(view, signature, endpoints);
  for (const FoundInput& found : needed) {
    const InputInfo& info = found.info;
    RowInput input = AsRowInput(found);
    // A column of a table may have "train" in its name, but it has a batch.
    const bool has_batch = input.shape.dims() > 0 && input.shape.dim_size(0) == kUnknownDim;
    if (info.is_training_switch() && !has_batch) {
      TF_ASSIGN_OR_RETURN(Tensor value, ParseTensorLiteral(info.inference_value, info.dtype));
      inputs.fixed.emplace_back(info.tensor, std::move(value));
      continue;
    }
    if (input.dtype != DT_STRING && !HoldsNumbers(input.dtype)) {
      if (input.is_optional) continue;
      return errors::InvalidArgument("the input '", input.name, "' takes ",
                                     DataTypePythonName(input.dtype), ", which no file holds");
    }
    if (DataTypeIsFloating(input.dtype) && (needed.size() <= 2 || input.shape.dims() > 2)) {
      input.pixel_range = FindPixelRange(view.graph(), session, info.tensor, endpoints);
    }
    inputs.open.push_back(std::move(input));
  }
  if (inputs.open.empty()) return errors::InvalidArgument("the model has no input left for rows");
  return inputs;
}

}  // namespace graphrun
