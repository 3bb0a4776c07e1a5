#include "ops/symbolic_inference.h"

#include <algorithm>

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;

constexpr int64_t kFirstSymbol = kUnknownDim - 1;

}  // namespace

int64_t SymbolicContext::ToSize(DimensionHandle dim) {
  // A default-constructed handle has no identity.
  if (IsKnownSize(dim.value()) || !dim.SameHandle(dim)) return dim.value();
  const auto is_same = [dim](DimensionHandle other) { return other.SameHandle(dim); };
  const int64_t index = std::ranges::find_if(unknown_dims_, is_same) - unknown_dims_.begin();
  if (index == std::ssize(unknown_dims_)) unknown_dims_.push_back(dim);
  return kFirstSymbol - index;
}

SymbolicShape SymbolicContext::ToShape(shape_inference::ShapeHandle handle) {
  if (handle.rank() == kUnknownRank) return {};
  Dims sizes;
  for (const DimensionHandle dim : handle.dims()) sizes.push_back(ToSize(dim));
  return sizes;
}

SymbolicShape SymbolicContext::shape(int input) { return ToShape(context_->input(input)); }

SymbolicShape SymbolicContext::variable_shape(int input) {
  if (context_->node().input_types.at(input) != DT_RESOURCE) return shape(input);
  const shape_inference::HandleData* data = context_->input_handle_shapes_and_types(input);
  return data == nullptr || data->empty() ? SymbolicShape() : ToShape(data->front().shape);
}

IndexOperand SymbolicContext::operand(int input) {
  if (const Tensor* value = context_->input_tensor(input)) return *value;
  IndexOperand::Values sizes;
  if (const shape_inference::PartialValue* partial = context_->input_partial_value(input)) {
    for (const DimensionHandle dim : *partial) sizes.push_back(ToSize(dim));
  }
  return {shape(input), std::move(sizes)};
}

void SymbolicContext::SetOutput(int output, const SymbolicShape& shape) {
  std::vector<DimensionHandle> dims;
  for (const int64_t size : shape.sizes()) {
    dims.push_back(size <= kFirstSymbol ? unknown_dims_.at(kFirstSymbol - size)
                                        : context_->MakeDim(size));
  }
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
