// Cholesky and MatrixTriangularSolve. Each reads one triangle of its matrix.
#include "kernels/cpu/cholesky.h"
#include "kernels/cpu/triangular_solve.h"
#include "kernels/function_kernel.h"
#include "kernels/type_dispatch.h"

namespace graphrun {
namespace {

// A matrix that is not positive definite gives NaN rather than an error, as in TensorFlow.
struct Cholesky {
  static constexpr MatrixShapeRule kShapes = SquareShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    DenseMatrix<T> factor = operands.Input(0);
    if (!FactorCholesky(&factor)) factor.setConstant(T(std::nan("")));
    factor.template triangularView<Eigen::StrictlyUpper>().setZero();
    operands.SetOutput(0, factor);
    return OkStatus();
  }
};

Status SolveTriangular(OpKernelContext* context) {
  const bool is_lower = AttrOf(*context, "lower").b();
  const bool is_adjoint = AttrOf(*context, "adjoint").b();
  const auto solve = [=](const MatrixSlot& slot) {
    const Tensor& b = slot.inputs[1];
    const int64_t size = b.dim_size(b.dims() - 2);
    const int64_t columns = b.dim_size(b.dims() - 1);
    DispatchType<InexactTypes>(b.dtype(), [&]<typename T>() {
      T* const x = static_cast<T*>(slot.outputs[0].data()) + slot.index * size * columns;
      std::copy_n(b.data<T>() + slot.index * size * columns, size * columns, x);
      const T* const a = slot.inputs[0].data<T>() + slot.index * size * size;
      TriangularSystem<T>{a, size, is_lower, is_adjoint}.Solve(x, columns);
    });
    return OkStatus();
  };
  return ForEachMatrix(context, TriangularSolveShapes, solve, MatrixPrecision::kAsGiven);
}

REGISTER_CPU_MATRIX_OP("Cholesky", Cholesky);
REGISTER_CPU_FUNCTION(SolveTriangular, "MatrixTriangularSolve", "BatchMatrixTriangularSolve");

}  // namespace
}  // namespace graphrun
