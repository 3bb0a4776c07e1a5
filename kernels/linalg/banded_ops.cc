// Ops on matrices that are given by their diagonals: BandedTriangularSolve, TridiagonalMatMul and
// TridiagonalSolve. Each diagonal is a row, with an element for each row of the matrix.
#include <array>

#include "kernels/cpu/matrix_op.h"

namespace graphrun {
namespace {

// The highest diagonal comes first.
struct BandedSolve {
  static constexpr MatrixShapeRule kShapes = BandedSolveShapes;

  explicit BandedSolve(const NodeInfo& node)
      : lower(node.attrs.at("lower").b()), adjoint(node.attrs.at("adjoint").b()) {}

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const DenseMatrix<T> bands = operands.Input(0);
    DenseMatrix<T> x = operands.Input(1);
    const int64_t size = bands.cols();
    const int64_t main = lower ? 0 : bands.rows() - 1;
    const auto element = [&](int64_t row, int64_t column) -> T {
      return adjoint ? Eigen::numext::conj(bands(main + column - row, column))
                     : bands(main + row - column, row);
    };
    const bool goes_down = lower != adjoint;
    const auto nth = [&](int64_t step) { return goes_down ? step : size - 1 - step; };
    for (int64_t step = 0; step < size; ++step) {
      const int64_t row = nth(step);
      if (element(row, row) == T(0)) return errors::InvalidArgument("the matrix is not invertible");
      for (int64_t j = 0; j < x.cols(); ++j) {
        for (int64_t solved = std::max<int64_t>(step - bands.rows() + 1, 0); solved < step;
             ++solved)
          x(row, j) -= element(row, nth(solved)) * x(nth(solved), j);
        x(row, j) /= element(row, row);
      }
    }
    operands.SetOutput(0, x);
    return OkStatus();
  }

  bool lower;
  bool adjoint;
};

struct TridiagonalProduct {
  static constexpr MatrixShapeRule kShapes = TridiagonalProductShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    const DenseMatrix<T> above = operands.Input(0);
    const DenseMatrix<T> main = operands.Input(1);
    const DenseMatrix<T> below = operands.Input(2);
    const DenseMatrix<T> x = operands.Input(3);
    DenseMatrix<T> y(x.rows(), x.cols());
    for (int64_t j = 0; j < x.cols(); ++j) {
      for (int64_t i = 0; i < x.rows(); ++i) {
        y(i, j) = main(i) * x(i, j);
        if (i > 0) y(i, j) += below(i) * x(i - 1, j);
        if (i + 1 < x.rows()) y(i, j) += above(i) * x(i + 1, j);
      }
    }
    operands.SetOutput(0, y);
    return OkStatus();
  }
};

// Gaussian elimination. A singular matrix gives NaN rather than an error, as in TensorFlow, unless
// its pivots are to be perturbed.
class TridiagonalSolve {
 public:
  static constexpr MatrixShapeRule kShapes = TridiagonalSolveShapes;

  explicit TridiagonalSolve(const NodeInfo& node)
      : pivots_(node.attrs.at("partial_pivoting").b()),
        perturbs_(node.attrs.at("perturb_singular").b()) {
    const DataType dtype = node.attrs.at("T").type();
    if (dtype != DT_FLOAT && dtype != DT_COMPLEX64) return;
    epsilon_ = std::numeric_limits<float>::epsilon();
    smallest_ = std::numeric_limits<float>::min();
  }

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    DenseMatrix<T> x = operands.Input(1);
    const std::vector<Row<T>> rows = Eliminate(operands.Input(0), &x);
    double largest = 0;
    for (const Row<T>& row : rows) {
      for (const T value : row) largest = std::max(largest, std::abs(value));
    }
    for (int64_t i = x.rows() - 1; i >= 0; --i) {
      double dividend = 0;
      for (int64_t j = 0; j < x.cols(); ++j) {
        for (int64_t k = 1; k < 3 && i + k < x.rows(); ++k) x(i, j) -= rows[i][k] * x(i + k, j);
        if (perturbs_) dividend = std::max(dividend, std::abs(x(i, j)));
      }
      const T pivot = perturbs_ ? Perturbed(rows[i][0], dividend, largest) : rows[i][0];
      if (pivot == T(0)) {
        x.setConstant(T(std::nan("")));
        break;
      }
      for (int64_t j = 0; j < x.cols(); ++j) x(i, j) /= pivot;
    }
    operands.SetOutput(0, x);
    return OkStatus();
  }

 private:
  // Three neighbouring elements of a row, left of which there are only zeros.
  template <typename T>
  using Row = std::array<T, 3>;

  // Returns the rows of the upper triangle, from the diagonal on, and does the same to `rhs`.
  template <typename T>
  std::vector<Row<T>> Eliminate(const DenseMatrix<T>& diagonals, DenseMatrix<T>* rhs) const {
    const int64_t size = diagonals.cols();
    const auto above = [&](int64_t i) { return i + 1 < size ? diagonals(0, i) : T(0); };
    // Where the matrix may be singular, a pivot is judged against the rest of its row.
    const auto scale_of = [this](const Row<T>& row) {
      return perturbs_ ? std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]) : 1;
    };
    std::vector<Row<T>> rows = {{diagonals(1, 0), above(0), T(0)}};
    double scale = scale_of(rows[0]);
    for (int64_t i = 1; i < size; ++i) {
      Row<T>& top = rows.back();
      Row<T> next = {diagonals(2, i), diagonals(1, i), above(i)};
      const double next_scale = scale_of(next);
      const bool swaps =
          pivots_ && next[0] != T(0) &&
          (top[0] == T(0) || std::abs(next[0]) / next_scale > std::abs(top[0]) / scale);
      if (swaps) {
        std::swap(top, next);
      } else {
        scale = next_scale;
      }
      const T factor = top[0] == T(0) ? T(0) : next[0] / top[0];
      for (int64_t j = 0; j < rhs->cols(); ++j) {
        if (swaps) std::swap((*rhs)(i - 1, j), (*rhs)(i, j));
        (*rhs)(i, j) -= factor * (*rhs)(i - 1, j);
      }
      rows.push_back({next[1] - factor * top[1], next[2] - factor * top[2], T(0)});
    }
    return rows;
  }

  // Moves a small pivot away from zero until `dividend` can be divided by it without overflow.
  template <typename T>
  T Perturbed(T pivot, double dividend, double largest) const {
    double nudge = std::copysign(std::max(smallest_, epsilon_ * largest), std::real(pivot));
    while (pivot == T(0) || std::abs(pivot) < std::min(dividend * smallest_, 1.0)) {
      pivot += nudge;
      nudge *= 2;
    }
    return pivot;
  }

  bool pivots_;
  bool perturbs_;
  double epsilon_ = std::numeric_limits<double>::epsilon();  // These two are of the op's dtype.
  double smallest_ = std::numeric_limits<double>::min();
};

REGISTER_KERNEL_BUILDER(Name("BandedTriangularSolve").Device(DEVICE_CPU), MatrixOp<BandedSolve>);
REGISTER_KERNEL_BUILDER(Name("TridiagonalMatMul").Device(DEVICE_CPU), MatrixOp<TridiagonalProduct>);
REGISTER_KERNEL_BUILDER(Name("TridiagonalSolve").Device(DEVICE_CPU), MatrixOp<TridiagonalSolve>);

}  // namespace
}  // namespace graphrun
