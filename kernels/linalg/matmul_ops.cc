#include <cstring>

#include "kernels/cpu/matrix_product.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/via_float.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/step_context.h"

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

// All three tensors have one dtype.
void MultiplyBatches(const MatMulAttrs& attrs, MatMulShape shape, const Tensor& a, const Tensor& b,
                     Tensor* c) {
  if (c->NumElements() == 0) return;
  if (shape.depth == 0) {
    std::memset(c->data(), 0, c->TotalBytes());
    return;
  }

  int64_t products = c->NumElements() / (shape.rows * shape.columns);
  // Against one matrix, a whole batch is one tall product.
  if (b.NumElements() == shape.depth * shape.columns && !attrs.transpose_a) {
    shape.rows *= std::exchange(products, 1);
  }
  const auto bytes = static_cast<int64_t>(c->TotalBytes()) / products;
  const auto multiply = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      MultiplyMatrices(c->dtype(), attrs, shape, MatrixFor(a, shape.batch, i),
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
    StepOf(context).run()->multiply_adds += static_cast<double>(c->NumElements()) * shape.depth;
    MultiplyBatches(attrs_, std::move(shape), a, b, c);
  }

 private:
  MatMulAttrs attrs_;
};

// For the ops whose operands have dtypes of their own. They are cast to that of the product.
Status MultiplyMixedTypes(OpKernelContext* context) {
  const MatMulAttrs attrs = MatMulAttrs::Parse(context->op_kernel().node());
  const DataType wanted = context->expected_output_dtype(0);
  const DataType dtype = MatrixProductTypes::Contains(wanted) ? wanted : DT_FLOAT;
  TF_ASSIGN_OR_RETURN(const Tensor a, ConvertedTo(context, context->input(0), dtype));
  TF_ASSIGN_OR_RETURN(const Tensor b, ConvertedTo(context, context->input(1), dtype));
  TF_ASSIGN_OR_RETURN(const MatMulShape shape,
                      ProductShape(attrs, a.shape().dim_sizes(), b.shape().dim_sizes()));
  Tensor c;
  TF_RETURN_IF_ERROR(context->allocate_temp(dtype, TensorShape(shape.OutputDims()), &c));
  MultiplyBatches(attrs, shape, a, b, &c);
  return SetConvertedOutput(context, 0, c);
}

REGISTER_CPU_KERNEL_WITH_FLOAT16("MatMul", MatrixProductTypes, MatMulOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BatchMatMul", MatrixProductTypes, MatMulOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BatchMatMulV2", MatrixProductTypes, MatMulOp);
REGISTER_CPU_FUNCTION(MultiplyMixedTypes, "BatchMatMulV3", "SparseMatMul");

}  // namespace
}  // namespace graphrun
