// Cholesky and MatrixTriangularSolve. Each reads one triangle of its matrix.
#include "kernels/cpu/matrix_op.h"

#include <Eigen/Cholesky>

namespace graphrun {
namespace {

// A matrix that is not positive definite gives NaN rather than an error, as in TensorFlow.
struct Cholesky {
  static constexpr MatrixShapeRule kShapes = SquareShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const Eigen::LLT<DenseMatrix<T>> llt(operands.Input(0));
    DenseMatrix<T> factor = llt.matrixL();
    if (llt.info() != Eigen::Success)
      factor.template triangularView<Eigen::Lower>().setConstant(T(std::nan("")));
    operands.SetOutput(0, factor);
    return OkStatus();
  }
};

struct TriangularSolve {
  static constexpr MatrixShapeRule kShapes = TriangularSolveShapes;

  explicit TriangularSolve(const NodeInfo& node)
      : lower(node.attrs.at("lower").b()), adjoint(node.attrs.at("adjoint").b()) {}

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const DenseMatrix<T> a = operands.Input(0, adjoint);
    DenseMatrix<T> x = operands.Input(1);
    if (lower != adjoint) {
      a.template triangularView<Eigen::Lower>().solveInPlace(x);
    } else {
      a.template triangularView<Eigen::Upper>().solveInPlace(x);
    }
    operands.SetOutput(0, x);
    return OkStatus();
  }

  bool lower;
  bool adjoint;
};

REGISTER_CPU_MATRIX_OP("Cholesky", Cholesky);
REGISTER_CPU_MATRIX_OP("MatrixTriangularSolve", TriangularSolve);

}  // namespace
}  // namespace graphrun
