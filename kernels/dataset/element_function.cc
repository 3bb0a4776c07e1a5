#include "kernels/dataset/element_function.h"

#include "runtime/graph/call_graph.h"

namespace graphrun::datasets {

ElementFunction::ElementFunction(std::shared_ptr<const NameAttrList> function, Element captured)
    : function_(std::move(function)),
      captured_(std::make_shared<const Element>(std::move(captured))) {}

DataTypeVector ElementFunction::result_types() const { return function_->body->result_types(); }

Status ElementFunction::ExpectResults(DataTypeSlice types) const {
  const DataTypeVector found = result_types();
  if (DataTypeSlice(found) == types) return OkStatus();
  return errors::InvalidArgument("function '", function_->name, "' returns (", StrJoin(found, ", "),
                                 "), but (", StrJoin(types, ", "), ") is expected");
}

Status ElementFunction::Call(Pull& pull, Element* values) { return Call(pull, {}, values); }

Status ElementFunction::Call(Pull& pull, Element state, Element* values) {
  if (pull.functions == nullptr)
    return errors::FailedPrecondition("a function can only run within a session");
  arguments_.clear();
  for (Tensor& tensor : state) arguments_.push_back({std::move(tensor)});
  for (Tensor& tensor : *values) arguments_.push_back({std::move(tensor)});
  for (const Tensor& tensor : *captured_) arguments_.push_back({tensor});
  values->clear();
  TF_RETURN_IF_ERROR(
      pull.functions->Call(*function_, absl::MakeSpan(arguments_), pull.run, &results_));
  for (Slot& result : results_) values->push_back(std::move(result.tensor));
  results_.clear();
  return OkStatus();
}

template <typename T>
StatusOr<T> ElementFunction::CallForScalar(Pull& pull, const Element& arguments) {
  values_ = arguments;
  TF_RETURN_IF_ERROR(Call(pull, &values_));
  Tensor& result = values_.front();
  if (result.dims() != 0) {
    return errors::InvalidArgument("function '", function_->name, "' must return a scalar, found ",
                                   result);
  }
  const T value = *result.data<T>();
  pull.run->buffers->Recycle(&result);
  return value;
}

template StatusOr<bool> ElementFunction::CallForScalar(Pull&, const Element&);
template StatusOr<int64> ElementFunction::CallForScalar(Pull&, const Element&);

StatusOr<Cursor> ElementFunction::CallForCursor(Pull& pull, Element* arguments,
                                                const ElementSpec& spec) {
  TF_RETURN_IF_ERROR(Call(pull, arguments));
  TF_ASSIGN_OR_RETURN(const DatasetPtr dataset, DatasetIn(arguments->front()));
  TF_RETURN_IF_ERROR(spec.CheckTypes(dataset->spec.types));
  return Cursor(dataset);
}

}  // namespace graphrun::datasets
