// The GPU kernels of the matrix products.
#include <utility>

#include "kernels/cpu/strided_copy.h"
#include "kernels/gpu/epilogue.h"
#include "kernels/gpu/float16.h"
#include "kernels/gpu/loop_nest.h"
#include "kernels/gpu/register.h"
#include "kernels/gpu/strided_product.h"
#include "kernels/nn/packed_ops.h"
#include "ops/linalg/matmul_shapes.h"
#include "runtime/core/memory_space.h"
#include "runtime/core/precision.h"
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
         .c_leading = LibraryInt(shape.columns),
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

class ContractionOp final : public FusedKernel {
 public:
  explicit ContractionOp(OpKernelConstruction* context)
      : FusedKernel(context), layout_(context->attrs()) {}

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const Tensor& a = context->input(0);
    const Tensor& b = context->input(1);
    const auto axes = layout_.For(a.shape().dim_sizes(), b.shape().dim_sizes());
    if (!axes) return false;
    StridedProduct product = axes->AsProduct();
    if (!product.IsSupported()) return false;
    MultiplyStrided(BackendOf(context), std::move(product), a, b,
                    NewOutput(context, 0, axes->OutputShape()));
    return true;
  }

  ContractionLayout layout_;
};

// The engine of a packed contraction. Its weights are a matrix, and on the GPU alone.
class PackedProductEngine {
 public:
  PackedProductEngine(const AttrMap& attrs, const KernelEnvironment& environment)
      : epilogue_(attrs, environment.gpu) {
    const PlainWeights plain(attrs);
    // Narrow products gain nothing from rounding.
    constexpr int64_t kMinReducedChannels = 32;
    const PackedProductShape shape(attrs);
    const bool is_reduced =
        static_cast<Precision>(attrs.at("precision").i()) != Precision::kFloat32 &&
        std::min(shape.depth(), shape.columns()) >= kMinReducedChannels &&
        static_cast<Backend*>(environment.gpu)->multiplies_bfloat16();
    const DataType dtype = is_reduced ? DT_BFLOAT16 : DT_FLOAT;
    const auto upload = [&]() -> StatusOr<Tensor> {
      TF_ASSIGN_OR_RETURN(const Tensor on_host, plain.LoadInOrder());
      TF_ASSIGN_OR_RETURN(const Tensor on_gpu, CopiedTo(environment.gpu, on_host));
      return WithFloatType(dtype, on_gpu);
    };
    weights_ = OrThrow(environment.weights->FindOrCreate(
        plain.id().With(StrCat("as a matrix of ", dtype)), upload));
    plain.Discard();
  }

  Status Run(OpKernelContext* context, const WindowShape& /*shape*/, const Tensor& source,
             const Tensor* addend, const TensorShape& output_shape) const {
    Tensor* const output = NewOutput(context, 0, output_shape);
    if (output->NumElements() == 0) return OkStatus();
    const Tensor rows = WithFloatType(weights_->dtype(), source);
    epilogue_.ApplyToProduct(BackendOf(context), rows, {*weights_}, addend, output);
    return OkStatus();
  }

 private:
  Epilogue epilogue_;
  SharedTensor weights_;
};

REGISTER_GPU_KERNEL(Name("MatMul"), "T", MatMulOp);
REGISTER_GPU_KERNEL(Name("BatchMatMul"), "T", MatMulOp);
REGISTER_GPU_KERNEL(Name("BatchMatMulV2"), "T", MatMulOp);
REGISTER_KERNEL_BUILDER(Name("BatchMatMulV3")
                            .Device(DEVICE_GPU)
                            .TypeConstraint<float>("Ta")
                            .TypeConstraint<float>("Tb")
                            .TypeConstraint<float>("Tout"),
                        MatMulOp<float>);
REGISTER_KERNEL_BUILDER(Name("BatchMatMulV3")
                            .Device(DEVICE_GPU)
                            .TypeConstraint<double>("Ta")
                            .TypeConstraint<double>("Tb")
                            .TypeConstraint<double>("Tout"),
                        MatMulOp<double>);
REGISTER_KERNEL_BUILDER(Name("BatchMatMulV3")
                            .Device(DEVICE_GPU)
                            .TypeConstraint("Ta", Float16Types::kDataTypes)
                            .TypeConstraint("Tb", Float16Types::kDataTypes)
                            .TypeConstraint("Tout", Float16Types::kDataTypes),
                        ThroughFloatOp);
REGISTER_KERNEL_BUILDER(Name("_Contraction").Device(DEVICE_GPU), ContractionOp);
REGISTER_KERNEL_BUILDER(Name("_PackedContraction").Device(DEVICE_GPU),
                        PackedContractionOp<PackedProductEngine>);

}  // namespace
}  // namespace graphrun::gpu
