// Eig, MatrixSquareRoot and MatrixLogarithm, which start from a Schur decomposition.
#include "kernels/cpu/lapack.h"

#include <Eigen/Eigenvalues>

#include "kernels/function_kernel.h"

namespace graphrun {
namespace {

using ComplexMatrix = DenseMatrix<complex128>;

// A finite matrix, as Eigen's complex solvers need it. They square sums of elements, so extreme
// ones are scaled. And Eigen 3.4.0 reads before the matrix if its first two rows are slow to
// converge, so it gets a first row and column of zeros, which only add a first eigenvalue of zero.
class Guarded {
 public:
  explicit Guarded(const ComplexMatrix& a) : size_(a.rows()), matrix_(a) {
    constexpr int kMaxExponent = 400;
    if (size_ < 2) return;
    int exponent = 0;
    std::frexp(std::max(a.real().cwiseAbs().maxCoeff(), a.imag().cwiseAbs().maxCoeff()), &exponent);
    // A triangle needs no iteration, and scaling it down could lose a small eigenvalue.
    if (a.isUpperTriangular(0)) exponent = std::min(exponent, 0);
    scale_ = std::ldexp(1.0, exponent - std::clamp(exponent, -kMaxExponent, kMaxExponent));
    matrix_.setZero(size_ + 1, size_ + 1);
    matrix_.bottomRightCorner(size_, size_) = a * (1 / scale_);
  }

  const ComplexMatrix& matrix() const { return matrix_; }

  // From those of matrix(), the vectors and the eigenvalues or triangle of the original.
  ComplexMatrix Vectors(const ComplexMatrix& found) const {
    return found.bottomRightCorner(size_, std::min(size_, found.cols()));
  }
  ComplexMatrix Values(const ComplexMatrix& found) const { return Vectors(found) * scale_; }

 private:
  int64_t size_;
  ComplexMatrix matrix_;
  double scale_ = 1;
};

Status CheckConvergence(Eigen::ComputationInfo info) {
  if (info == Eigen::Success) return OkStatus();
  return errors::InvalidArgument("the decomposition did not converge");
}

// A real matrix has a solver of its own, which gives exact conjugate pairs. They come in the
// order in which they converge, as in TensorFlow.
Status ComputeEigenpairs(OpKernelContext* context) {
  const bool with_vectors = AttrOf(*context, "compute_v").b();
  const bool is_real = !DataTypeIsComplex(context->input_dtype(0));
  return ForEachMatrix(context, GeneralEigenShapes, [=](const MatrixSlot& slot) -> Status {
    const MatrixOperands<complex128> operands(slot);
    const ComplexMatrix a = operands.Input(0);
    if (!a.allFinite()) return errors::InvalidArgument("every element must be finite");
    // The complex solver would divide by zero if that were all it had.
    if (is_real || (a.array() == 0.0).all()) {
      const Eigen::EigenSolver<DenseMatrix<double>> solver(a.real(), with_vectors);
      TF_RETURN_IF_ERROR(CheckConvergence(solver.info()));
      operands.SetOutput(0, solver.eigenvalues());
      if (with_vectors) operands.SetOutput(1, solver.eigenvectors());
      return OkStatus();
    }
    const Guarded guarded(a);
    const Eigen::ComplexEigenSolver<ComplexMatrix> solver(guarded.matrix(), with_vectors);
    TF_RETURN_IF_ERROR(CheckConvergence(solver.info()));
    operands.SetOutput(0, guarded.Values(solver.eigenvalues()));
    if (with_vectors) operands.SetOutput(1, guarded.Vectors(solver.eigenvectors()));
    return OkStatus();
  });
}

ComplexMatrix NotNumbersLike(const ComplexMatrix& a) {
  return ComplexMatrix::Constant(a.rows(), a.cols(), {std::nan(""), std::nan("")});
}

// f(a) = u f(t) u^H, where a = u t u^H and t is upper triangular.
ComplexMatrix ThroughTriangle(const ComplexMatrix& a, ComplexMatrix (*f)(const ComplexMatrix&)) {
  if (!a.allFinite()) return NotNumbersLike(a);
  const auto recompose = [f](const ComplexMatrix& u, const ComplexMatrix& t) {
    return MatrixProduct<complex128>(MatrixProduct(u, f(t)), u.adjoint());
  };
  if (Lapack<complex128>::Suits(a)) {
    ComplexMatrix t = a;
    if (const auto u = FactorSchurInLapack(&t)) return recompose(*u, t);
  }
  const Guarded guarded(a);
  const Eigen::ComplexSchur<ComplexMatrix> schur(guarded.matrix());
  if (schur.info() != Eigen::Success) return NotNumbersLike(a);
  return recompose(guarded.Vectors(schur.matrixU()), guarded.Values(schur.matrixT()));
}

// The principal root, by the recurrence of Björck and Hammarling (1983).
ComplexMatrix RootOfTriangle(const ComplexMatrix& t) {
  ComplexMatrix root = ComplexMatrix::Zero(t.rows(), t.cols());
  for (int64_t j = 0; j < t.cols(); ++j) {
    root(j, j) = std::sqrt(t(j, j));
    for (int64_t i = j - 1; i >= 0; --i) {
      complex128 rest = t(i, j);
      for (int64_t k = i + 1; k < j; ++k) rest -= root(i, k) * root(k, j);
      if (rest != 0.0) root(i, j) = rest / (root(i, i) + root(j, j));
    }
  }
  return root;
}

// Roots bring the matrix near the identity, where log(r) = 2 atanh((r - 1) / (r + 1)) converges
// quickly. Each root halves the logarithm.
ComplexMatrix LogarithmOfTriangle(const ComplexMatrix& t) {
  constexpr double kNear = 0.25;
  constexpr int kLastPower = 21;
  constexpr int kMaxRoots = std::numeric_limits<double>::max_exponent - 2;
  if ((t.diagonal().array() == 0.0).any()) return NotNumbersLike(t);
  const ComplexMatrix identity = ComplexMatrix::Identity(t.rows(), t.cols());
  ComplexMatrix root = t;
  int roots = 0;
  while ((root - identity).norm() > kNear) {
    if (++roots > kMaxRoots) return NotNumbersLike(t);
    root = RootOfTriangle(root);
  }
  const ComplexMatrix divisor = root + identity;
  ComplexMatrix power = root - identity;
  divisor.triangularView<Eigen::Upper>().solveInPlace(power);
  const ComplexMatrix square = MatrixProduct(power, power);
  ComplexMatrix sum = power;
  for (int exponent = 3; exponent <= kLastPower; exponent += 2) {
    power = MatrixProduct(power, square);
    sum += power / static_cast<double>(exponent);
  }
  sum *= std::ldexp(2.0, roots);
  // The roots have cost the diagonal some digits.
  for (int64_t i = 0; i < t.rows(); ++i) sum(i, i) = std::log(t(i, i));
  return sum;
}

// A real matrix with a negative eigenvalue has no real principal root, and gives NaN.
struct MatrixSquareRoot {
  static constexpr MatrixShapeRule kShapes = SquareShapes;

  Status operator()(const MatrixOperands<complex128>& operands) const {
    operands.SetOutput(0, ThroughTriangle(operands.Input(0), RootOfTriangle));
    return OkStatus();
  }

  Status operator()(const MatrixOperands<double>& operands) const {
    // An eigenvalue that is negative only by rounding leaves about the root of epsilon.
    constexpr double kNegligible = 1e-7;
    const ComplexMatrix root =
        ThroughTriangle(operands.Input(0).cast<complex128>(), RootOfTriangle);
    DenseMatrix<double> real = root.real();
    if (root.imag().norm() > kNegligible * real.norm()) real.setConstant(std::nan(""));
    operands.SetOutput(0, real);
    return OkStatus();
  }
};

Status ComputeLogarithms(OpKernelContext* context) {
  return ForEachMatrix(context, SquareShapes, [](const MatrixSlot& slot) {
    const MatrixOperands<complex128> operands(slot);
    operands.SetOutput(0, ThroughTriangle(operands.Input(0), LogarithmOfTriangle));
    return OkStatus();
  });
}

REGISTER_CPU_FUNCTION(ComputeEigenpairs, "Eig");
REGISTER_CPU_FUNCTION(ComputeLogarithms, "MatrixLogarithm");
REGISTER_KERNEL_BUILDER(Name("MatrixSquareRoot").Device(DEVICE_CPU), MatrixOp<MatrixSquareRoot>);

}  // namespace
}  // namespace graphrun
