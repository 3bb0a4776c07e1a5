#include "ops/symbolic_inference.h"

#include "runtime/registry/size_algebra.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;

SymbolicShape ToShape(shape_inference::ShapeHandle handle) {
  if (handle.rank() == kUnknownRank) return {};
  Dims sizes;
  for (const DimensionHandle dim : handle.dims()) sizes.push_back(dim.expression());
  return sizes;
}

}  // namespace

SymbolicShape SymbolicContext::shape(int input) { return ToShape(context_->input(input)); }

SymbolicShape SymbolicContext::variable_shape(int input) {
  if (context_->node().input_types.at(input) != DT_RESOURCE) return shape(input);
  const shape_inference::HandleData* data = context_->input_handle_shapes_and_types(input);
  return data == nullptr || data->empty() ? SymbolicShape() : ToShape(data->front().shape);
}

IndexOperand SymbolicContext::operand(int input) {
  if (const Tensor* value = context_->input_tensor(input)) return *value;
  const shape_inference::PartialValue* partial = context_->input_partial_value(input);
  if (partial == nullptr) return {shape(input), {}};
  const SizeAlgebra& algebra = context_->algebra();
  IndexOperand::Values sizes;
  uint64_t exact_bits = 0;
  for (const DimensionHandle element : *partial) {
    const std::optional<int64_t> number = algebra.NumberOf(element.expression());
    const bool is_exact = number && sizes.size() < IndexOperand::kExactBits;
    if (is_exact) exact_bits |= uint64_t{1} << sizes.size();
    sizes.push_back(is_exact ? *number : algebra.AsSize(element.expression()));
  }
  return {shape(input), std::move(sizes), exact_bits};
}

void SymbolicContext::SetOutput(int output, const SymbolicShape& shape) {
  const std::vector<DimensionHandle> dims(shape.sizes().begin(), shape.sizes().end());
  context_->set_output(output,
                       shape.has_rank() ? context_->MakeShape(dims) : context_->UnknownShape());
}

OpShapeInferenceFn SymbolicShapeFn(StatusOr<SymbolicShape> (*infer)(SymbolicContext&)) {
  return [infer](shape_inference::InferenceContext* context) -> Status {
    SymbolicContext symbolic(context);
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape, infer(symbolic));
    if (context->num_outputs() > 0) symbolic.SetOutput(0, shape);
    for (int i = 1; i < context->num_outputs(); ++i) context->set_output(i, context->output(0));
    return OkStatus();
  };
}

OpShapeInferenceFn SymbolicShapesFn(StatusOr<SymbolicShapes> (*infer)(SymbolicContext&)) {
  return [infer](shape_inference::InferenceContext* context) -> Status {
    SymbolicContext symbolic(context);
    TF_ASSIGN_OR_RETURN(const SymbolicShapes shapes, infer(symbolic));
    for (int i = 0; i < context->num_outputs(); ++i) symbolic.SetOutput(i, shapes.at(i));
    return OkStatus();
  };
}

}  // namespace graphrun
