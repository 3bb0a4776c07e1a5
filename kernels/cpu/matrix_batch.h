// The engine of decompositions and solvers, which runs one for each matrix of a batch. Eigen's are
// slow to compile, so most see only double or complex128, and other dtypes are converted.
#ifndef GRAPHRUN_KERNELS_CPU_MATRIX_BATCH_H_
#define GRAPHRUN_KERNELS_CPU_MATRIX_BATCH_H_

#include "absl/functional/function_ref.h"
#include "ops/linalg/linear_algebra_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// One index of the batch. The tensors are those of the whole batch, and the outputs start as zeros.
struct MatrixSlot {
  absl::Span<const Tensor> inputs;
  absl::Span<const Tensor> outputs;
  int64_t index;
};

// Either way, half and bfloat16 are widened.
enum class MatrixPrecision { kDouble, kAsGiven };

// Sets the kernel's outputs by calling `compute`, possibly from several threads, unless they are
// all empty. The error is that of the first matrix to fail.
Status ForEachMatrix(OpKernelContext* context, MatrixShapeRule rule,
                     absl::FunctionRef<Status(const MatrixSlot&)> compute,
                     MatrixPrecision precision = MatrixPrecision::kDouble);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_MATRIX_BATCH_H_
