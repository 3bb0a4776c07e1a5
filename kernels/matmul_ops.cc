#include <cstring>

#include "kernels/cpu/fused_convolution.h"
#include "kernels/cpu/matrix_product.h"
#include "kernels/via_float.h"

namespace graphrun {
namespace {

// The matrix of `operand` that takes part in product number `index` of `batch`.
const char* MatrixFor(const Tensor& operand, DimsView batch, int64_t index) {
  const DimsView sizes = operand.shape().dim_sizes();
  int64_t stride = sizes.last(2)[0] * sizes.last(2)[1] * DataTypeSize(operand.dtype());
  const char* matrix = static_cast<const char*>(operand.data());
  for (size_t from_end = 1; from_end + 2 <= sizes.size(); ++from_end) {
    const int64_t count = batch[batch.size() - from_end];
    const int64_t own_count = sizes[sizes.size() - 2 - from_end];
    if (own_count > 1) matrix += index % count * stride;
    index /= count;
    stride *= own_count;
  }
  return matrix;
}

class MatMulOp final : public OpKernel {
 public:
  explicit MatMulOp(OpKernelConstruction* context)
      : OpKernel(context), attrs_(MatMulAttrs::Parse(node())) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& a = context->input(0);
    const Tensor& b = context->input(1);
    OP_REQUIRES_VALUE(MatMulShape shape, context,
                      ProductShape(attrs_, a.shape().dim_sizes(), b.shape().dim_sizes()));
    Tensor* c = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape(shape.OutputDims()), &c));
    if (c->NumElements() == 0) return;
    if (shape.depth == 0) {
      std::memset(c->data(), 0, c->TotalBytes());
      return;
    }

    int64_t products = c->NumElements() / (shape.rows * shape.columns);
    // Against one matrix, a whole batch is one tall product.
    if (b.NumElements() == shape.depth * shape.columns && !attrs_.transpose_a) {
      shape.rows *= std::exchange(products, 1);
    }
    const auto bytes = static_cast<int64_t>(c->TotalBytes()) / products;
    const auto multiply = [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        MultiplyMatrices(c->dtype(), attrs_, shape, MatrixFor(a, shape.batch, i),
                         MatrixFor(b, shape.batch, i), static_cast<char*>(c->data()) + i * bytes);
      }
    };
    // Too few products to go round are each shared among the threads instead.
    if (products < ThreadCount()) {
      multiply(0, products);
    } else {
      ParallelFor(products, ProductCycles(shape), multiply);
    }
  }

 private:
  MatMulAttrs attrs_;
};

// As a convolution, since oneDNN's own matrix product packs its weights anew at every call.
class FusedMatMulOp final : public OpKernel {
 public:
  explicit FusedMatMulOp(OpKernelConstruction* context)
      : OpKernel(context),
        attrs_(MatMulAttrs::Parse(node())),
        convolution_(*context, attrs_.transpose_b ? FusedConvolution::FilterOrder::kOutputsFirst
                                                  : FusedConvolution::FilterOrder::kOutputsLast) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(
        const MatMulShape product, context,
        ProductShape(attrs_, context->input(0).shape().dim_sizes(), convolution_.filter_sizes()));
    const WindowShape shape = ProductAsConvolution(product.rows, product.depth, product.columns);
    OP_REQUIRES_OK(context, convolution_.Run(context, shape, product.OutputDims()));
  }

 private:
  MatMulAttrs attrs_;
  FusedConvolution convolution_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("MatMul", MatrixProductTypes, MatMulOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BatchMatMul", MatrixProductTypes, MatMulOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BatchMatMulV2", MatrixProductTypes, MatMulOp);
REGISTER_KERNEL_BUILDER(Name("_FusedMatMul").Device(DEVICE_CPU), FusedMatMulOp);

}  // namespace
}  // namespace graphrun
