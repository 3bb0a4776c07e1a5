// MatrixExponential, by scaling and squaring: exp(a) = exp(a / 2^k)^(2^k), and a matrix of norm 1
// or less has its exponential in a Padé approximant, to within rounding.
#include "kernels/cpu/lu.h"

namespace graphrun {
namespace {

template <typename T>
DenseMatrix<T> PadeExponential(const DenseMatrix<T>& a) {
  constexpr int kDegree = 8;
  DenseMatrix<T> term = DenseMatrix<T>::Identity(a.rows(), a.cols());
  DenseMatrix<T> numerator = term;
  DenseMatrix<T> denominator = term;
  for (int k = 1; k <= kDegree; ++k) {
    term = MatrixProduct(term, a);
    term *= static_cast<double>(kDegree - k + 1) / (k * (2 * kDegree - k + 1));
    numerator += term;
    denominator += (k % 2 == 0 ? 1.0 : -1.0) * term;
  }
  return Lu<T>(std::move(denominator)).Solve(std::move(numerator));
}

struct MatrixExponential {
  static constexpr MatrixShapeRule kShapes = SquareShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    DenseMatrix<T> a = operands.Input(0);
    const double norm = a.norm();
    if (std::isfinite(norm)) {
      const int squarings = norm > 1 ? std::ilogb(norm) + 1 : 0;
      a *= std::ldexp(1.0, -squarings);
      a = PadeExponential(a);
      for (int i = 0; i < squarings; ++i) a = MatrixProduct(a, a);
    } else {
      a.setConstant(T(std::nan("")));
    }
    operands.SetOutput(0, a);
    return OkStatus();
  }
};

REGISTER_KERNEL_BUILDER(Name("MatrixExponential").Device(DEVICE_CPU), MatrixOp<MatrixExponential>);

}  // namespace
}  // namespace graphrun
