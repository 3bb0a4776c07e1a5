#include "server/protocol/examples.h"

#include <algorithm>

namespace graphrun::server {
namespace {

// Serialised messages merge when they are joined, and a later feature replaces an earlier one.
StatusOr<Tensor> SerializedExamples(const serving::Input& input, size_t max_bytes) {
  const serving::ExampleList& list =
      input.has_example_list() ? input.example_list() : input.example_list_with_context();
  if (list.examples().empty()) return errors::InvalidArgument("the request has no examples");
  const std::string& context = input.example_list_with_context().context();
  if (context.size() + sizeof(tstring) > max_bytes / list.examples_size()) {
    return errors::ResourceExhausted("with their context, the examples take more than the ",
                                     max_bytes, " bytes that are allowed");
  }
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(DT_STRING, {list.examples_size()}));
  std::ranges::transform(list.examples(), tensor.data<tstring>(),
                         [&context](const std::string& example) { return context + example; });
  return tensor;
}

// Null if the call has no such output.
const Tensor* ResultNamed(const Call& call, const Tensors& results, std::string_view key) {
  const auto found = std::ranges::find(call.outputs, PositionOf(call.signature->outputs, key));
  return found == call.outputs.end() ? nullptr : &results[found - call.outputs.begin()];
}

Status CheckTable(const Tensor* result, std::string_view key, DataType dtype, int64_t rows) {
  if (result == nullptr) return OkStatus();
  if (result->dtype() == dtype && result->dims() == 2 && result->dim_size(0) == rows)
    return OkStatus();
  return errors::InvalidArgument("the output '", key, "' is ", *result, ", but to classify ", rows,
                                 " examples it must be ", dtype, "[", rows, ",?]");
}

}  // namespace

StatusOr<Call> CallOnExamples(const DecodeContext& context, const serving::ModelSpec& spec,
                              std::string_view method, const serving::Input& input) {
  TF_ASSIGN_OR_RETURN(Call call, CallOf(context, spec, method, StatusCode::kInvalidArgument));
  const Signature& signature = *call.signature;
  const bool classifies = method == kClassifyMethod;
  std::erase_if(call.outputs, [&](int position) {
    const std::string& key = signature.outputs[position].key;
    return classifies ? key != "classes" && key != "scores" : key != "outputs";
  });
  if (signature.inputs.size() != 1 || signature.inputs[0].dtype != DT_STRING ||
      call.outputs.empty()) {
    return errors::InvalidArgument(
        "to ", classifies ? "classify" : "regress", ", a signature must take one input of strings",
        " and give ", classifies ? "'classes' or 'scores'" : "'outputs'", "; '", signature.name,
        "' takes ", ListKeys(signature.inputs), " and gives ", ListKeys(signature.outputs));
  }
  TF_ASSIGN_OR_RETURN(call.feeds[0], SerializedExamples(input, context.max_tensor_bytes));
  return call;
}

StatusOr<serving::ClassificationResult> ClassificationOf(const Call& call, const Tensors& results) {
  const int64_t rows = call.feeds[0].NumElements();
  const Tensor* const labels = ResultNamed(call, results, "classes");
  const Tensor* const scores = ResultNamed(call, results, "scores");
  TF_RETURN_IF_ERROR(CheckTable(labels, "classes", DT_STRING, rows));
  TF_RETURN_IF_ERROR(CheckTable(scores, "scores", DT_FLOAT, rows));
  if (labels != nullptr && scores != nullptr && !labels->IsSameSize(*scores)) {
    return errors::InvalidArgument("the outputs 'classes' and 'scores' differ in shape, ",
                                   labels->shape(), " and ", scores->shape());
  }
  const int64_t count = (labels != nullptr ? labels : scores)->dim_size(1);
  serving::ClassificationResult result;
  for (int64_t row = 0; row < rows; ++row) {
    serving::ClassificationResult::Classes* const classes = result.add_classifications();
    for (int64_t i = row * count; i < (row + 1) * count; ++i) {
      serving::ClassificationResult::Class* const added = classes->add_classes();
      if (labels != nullptr) added->set_label(labels->data<tstring>()[i]);
      if (scores != nullptr) added->set_score(scores->data<float>()[i]);
    }
  }
  return result;
}

StatusOr<serving::RegressionResult> RegressionOf(const Call& call, const Tensors& results) {
  const int64_t rows = call.feeds[0].NumElements();
  const Tensor& values = results.front();
  if (values.dtype() != DT_FLOAT ||
      (values.shape() != TensorShape{rows} && values.shape() != TensorShape{rows, 1})) {
    return errors::InvalidArgument("the output 'outputs' is ", values, ", but to regress ", rows,
                                   " examples it must be float[", rows, "] or [", rows, ",1]");
  }
  serving::RegressionResult result;
  for (const float value : values.values<float>()) result.add_regressions()->set_value(value);
  return result;
}

}  // namespace graphrun::server
