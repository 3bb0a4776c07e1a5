// The GPU kernels of the matrix products.
#include <utility>

#include "kernels/cpu/strided_copy.h"
#include "kernels/gpu/epilogue.h"
#include "kernels/gpu/loop_nest.h"
#include "kernels/gpu/register.h"
#include "ops/linalg/matmul_shapes.h"
#include "runtime/core/weight_cache.h"
#include "runtime/registry/kernel_environment.h"

namespace graphrun::gpu {
namespace {

// Makes output 0 the product. A row-major matrix is its own transpose in column-major order, so
// this asks for the product of b and a.
template <typename T>
StatusOr<Tensor*> MultiplyInto(OpKernelContext* context, const MatMulAttrs& attrs, const Tensor& a,
                               const Tensor& b) {
  const DimsView a_dims = a.shape().dim_sizes();
  const DimsView b_dims = b.shape().dim_sizes();
  TF_ASSIGN_OR_RETURN(MatMulShape shape, ProductShape(attrs, a_dims, b_dims));
  Tensor* const c = NewOutput(context, 0, TensorShape(shape.OutputDims()));
  if (c->NumElements() == 0 || shape.depth == 0) {
    FillView(nullptr, c, StridedView(c->shape()));
    return c;
  }
  // These count matrices: of c, a and b.
  LoopNest<3> batches = BroadcastLoops<3>(
      {shape.batch, a_dims.first(a_dims.size() - 2), b_dims.first(b_dims.size() - 2)});
  // Against one matrix, a whole batch is one tall product.
  if (b.NumElements() == shape.depth * shape.columns && !attrs.transpose_a) {
    shape.rows = a.NumElements() / shape.depth;
    batches.clear();
  }
  const Loop<3> inner = batches.empty() ? Loop<3>() : batches.front();
  const Offsets<3> sizes = {shape.rows * shape.columns, shape.rows * shape.depth,
                            shape.depth * shape.columns};
  ForEachOuterOffset<3>(batches, 1, [&](const Offsets<3>& at) {
    OrThrow(BackendOf(context).Multiply(
        {.dtype = c->dtype(),
         .m = LibraryInt(shape.columns),
         .n = LibraryInt(shape.rows),
         .k = LibraryInt(shape.depth),
         .count = LibraryInt(inner.count),
         .a = {Elements<const T>(b) + at[2] * sizes[2], attrs.transpose_b,
               LibraryInt(b_dims.back()), inner.steps[2] * sizes[2]},
         .b = {Elements<const T>(a) + at[1] * sizes[1], attrs.transpose_a,
               LibraryInt(a_dims.back()), inner.steps[1] * sizes[1]},
         .c = Elements<T>(*c) + at[0] * sizes[0],
         .c_stride = sizes[0]}));
  });
  return c;
}

template <typename T>
class MatMulOp final : public OpKernel {
 public:
  explicit MatMulOp(OpKernelConstruction* context)
      : OpKernel(context), attrs_(MatMulAttrs::Parse(node())) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context,
                   MultiplyInto<T>(context, attrs_, context->input(0), context->input(1)).status());
  }

 private:
  MatMulAttrs attrs_;
};

class FusedMatMulOp final : public OpKernel {
 public:
  explicit FusedMatMulOp(OpKernelConstruction* context)
      : OpKernel(context), attrs_(MatMulAttrs::Parse(node())), epilogue_(*context) {
    OP_REQUIRES_VALUE(
        weights_, context,
        EnvironmentOf(context).weights->Load(node().attrs.at("weights").tensor(), gpu()));
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(Tensor* const output, context,
                      MultiplyInto<float>(context, attrs_, context->input(0), *weights_));
    epilogue_.Apply(context, output);
  }

 private:
  MatMulAttrs attrs_;
  Epilogue epilogue_;
  SharedTensor weights_;
};

REGISTER_GPU_KERNEL(Name("MatMul"), "T", MatMulOp);
REGISTER_GPU_KERNEL(Name("BatchMatMul"), "T", MatMulOp);
REGISTER_GPU_KERNEL(Name("BatchMatMulV2"), "T", MatMulOp);
REGISTER_KERNEL_BUILDER(Name("_FusedMatMul").Device(DEVICE_GPU), FusedMatMulOp);
REGISTER_KERNEL_BUILDER(Name("_FusedBatchMatMulV2").Device(DEVICE_GPU), FusedMatMulOp);

}  // namespace
}  // namespace graphrun::gpu
