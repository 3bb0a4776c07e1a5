// The GPU kernel of Einsum.
#include "kernels/cpu/strided_copy.h"
#include "kernels/gpu/reduce.h"
#include "kernels/gpu/register.h"
#include "kernels/linalg/einsum_op.h"

namespace graphrun::gpu {
namespace {

template <typename T>
StatusOr<Tensor> SumRowsOnGpu(OpKernelContext* context, const Tensor& input,
                              const StridedView& view, int64_t row_length,
                              const TensorShape& shape) {
  Tensor rows = input;
  if (!view.IsContiguous() || input.NumElements() != shape.num_elements() * row_length) {
    rows = NewScratch(context, input.dtype(), {shape.num_elements(), row_length});
    CopyFromView(input, view, &rows);
  }
  if (row_length == 1) return rows.Reshaped(shape);
  Tensor sums = NewScratch(context, input.dtype(), shape);
  Reduce<formula::Sum, T>(BackendOf(context), rows.Reshaped({shape.num_elements(), row_length}),
                          {false, true}, &sums);
  return sums;
}

// In column-major terms it is the product of b and a.
template <typename T>
Status MultiplyPairsOnGpu(OpKernelContext* context, const MatMulAttrs& attrs,
                          const MatMulShape& shape, const Tensor& a, const Tensor& b, Tensor* c) {
  const int rows = LibraryInt(shape.rows);
  const int depth = LibraryInt(shape.depth);
  const int columns = LibraryInt(shape.columns);
  return BackendOf(context).Multiply(
      {.dtype = c->dtype(),
       .m = columns,
       .n = rows,
       .k = depth,
       .count = LibraryInt(c->dim_size(0)),
       .a = {Elements<const T>(b), attrs.transpose_b, attrs.transpose_b ? depth : columns,
             shape.depth * shape.columns},
       .b = {Elements<const T>(a), attrs.transpose_a, attrs.transpose_a ? rows : depth,
             shape.rows * shape.depth},
       .c = Elements<T>(*c),
       .c_leading = columns,
       .c_stride = shape.rows * shape.columns});
}

template <typename T>
class EinsumOp final : public EinsumKernel {
 public:
  explicit EinsumOp(OpKernelConstruction* context)
      : EinsumKernel(context, {SumRowsOnGpu<T>, MultiplyPairsOnGpu<T>}) {}
};

REGISTER_GPU_KERNEL(Name("Einsum"), "T", EinsumOp);

}  // namespace
}  // namespace graphrun::gpu
