// The CPU kernel of MirrorPadGrad, which folds the margins back in, one axis at a time.
#include "kernels/cpu/strided_copy.h"
#include "kernels/cpu/updater.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "ops/array/pad_shapes.h"

namespace graphrun {
namespace {

// For each slice of `padded` along `axis`, the slice of the unpadded tensor that it is a copy of.
Dims MirrorOrigins(const Tensor& padded, int axis, int64_t before, int64_t size, int gap) {
  Dims origins;
  for (int64_t outer = 0, count = CountElements(padded, 0, axis); outer < count; ++outer) {
    for (int64_t i = -before; i < padded.dim_size(axis) - before; ++i) {
      const int64_t mirrored = i < 0 ? gap - 1 - i : std::min(i, 2 * size - 1 - gap - i);
      origins.push_back(outer * size + mirrored);
    }
  }
  return origins;
}

Status MirrorPadGrad(OpKernelContext* context) {
  Tensor result = context->input(0);
  const IndexOperand paddings = context->input(1);
  const int gap = MirrorPadGap(context->op_kernel().node().attrs);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, MirrorPadGradShape(result.shape(), paddings, gap));
  TF_ASSIGN_OR_RETURN(const Updater adder, Updater::Make(Update::kAdd, result.dtype()));
  if (result.NumElements() == 0) result = result.Reshaped(shape.ToTensorShape());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (result.dim_size(axis) == shape[axis]) continue;
    TensorShape folded_shape = result.shape();
    folded_shape.set_dim(axis, shape[axis]);
    Tensor folded;
    TF_RETURN_IF_ERROR(context->allocate_temp(result.dtype(), folded_shape, &folded));
    FillView(nullptr, &folded, StridedView(folded_shape));
    const Dims origins = MirrorOrigins(result, axis, paddings[2 * axis], shape[axis], gap);
    TF_RETURN_IF_ERROR(adder.Scatter(result, origins, StrideOf(result, axis), &folded));
    result = std::move(folded);
  }
  context->set_output(0, std::move(result));
  return OkStatus();
}

REGISTER_CPU_FUNCTION(MirrorPadGrad, "MirrorPadGrad");

}  // namespace
}  // namespace graphrun
