#include "kernels/cpu/matrix_product.h"

// Rows are shared out by ParallelFor, which knows the session's limit.
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

#include "kernels/formulas/binary.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// A transposed operand is copied to `storage`, so that only one form of product is compiled.
template <typename T>
const T* Untransposed(const T* data, int64_t rows, int64_t columns, bool is_transposed,
                      bool conjugate, std::vector<T>* storage) {
  if (!is_transposed) return data;
  storage->resize(rows * columns);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      const T value = data[j * rows + i];
      (*storage)[i * columns + j] = conjugate ? Eigen::numext::conj(value) : value;
    }
  }
  return storage->data();
}

template <typename T>
void MultiplyRows(const T* a, const T* b, T* c, int64_t rows, int64_t depth, int64_t columns) {
  if constexpr (std::is_integral_v<T>) {
    std::fill_n(c, rows * columns, 0);
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t k = 0; k < depth; ++k) {
        for (int64_t j = 0; j < columns; ++j) {
          c[i * columns + j] =
              formula::MultiplyAdd(c[i * columns + j], a[i * depth + k], b[k * columns + j]);
        }
      }
    }
  } else {
    Eigen::Map<Matrix<T>>(c, rows, columns).noalias() =
        Eigen::Map<const Matrix<T>>(a, rows, depth) *
        Eigen::Map<const Matrix<T>>(b, depth, columns);
  }
}

template <typename T>
void Multiply(const MatMulAttrs& attrs, const MatMulShape& shape, const T* a, const T* b, T* c) {
  if constexpr (std::is_same_v<T, float>) {
    MultiplyFloatMatrices(
        shape, {a, attrs.transpose_a ? shape.rows : shape.depth, attrs.transpose_a},
        {b, attrs.transpose_b ? shape.depth : shape.columns, attrs.transpose_b}, c, shape.columns);
  } else {
    std::vector<T> a_storage;
    std::vector<T> b_storage;
    a = Untransposed(a, shape.rows, shape.depth, attrs.transpose_a, attrs.conjugate, &a_storage);
    b = Untransposed(b, shape.depth, shape.columns, attrs.transpose_b, attrs.conjugate, &b_storage);
    ParallelFor(shape.rows, static_cast<double>(shape.depth * shape.columns),
                [&](int64_t begin, int64_t end) {
                  MultiplyRows(a + begin * shape.depth, b, c + begin * shape.columns, end - begin,
                               shape.depth, shape.columns);
                });
  }
}

}  // namespace

// Each worker gets a block of the result, and reads the rows and columns that meet in it. So the
// blocks are as nearly square as they can be.
void MultiplyFloatMatrices(const MatMulShape& shape, onednn::GemmOperand a, onednn::GemmOperand b,
                           float* c, int64_t c_row_stride) {
  constexpr int64_t kColumnUnit = 16;  // A cache line.
  const int workers = WorkersFor(ProductCycles(shape));
  const auto largest_block = [&](int down) {
    const int64_t rows = PieceOf(shape.rows, down, 0).size();
    const int64_t columns = PieceOf(shape.columns, workers / down, 0, kColumnUnit).size();
    constexpr int64_t kProductsPerRead = 16;
    return rows * columns + kProductsPerRead * (rows + columns);
  };
  int down = 1;
  for (int candidate = 2; candidate <= workers; ++candidate) {
    if (largest_block(candidate) <= largest_block(down)) down = candidate;
  }
  const int across = workers / down;
  RunTasks(int64_t{down} * across, workers, [&](int64_t block, int /*worker*/) {
    const Interval rows = PieceOf(shape.rows, down, block / across);
    const Interval columns = PieceOf(shape.columns, across, block % across, kColumnUnit);
    if (rows.size() <= 0 || columns.size() <= 0) return;
    onednn::GemmOperand left = a;
    onednn::GemmOperand right = b;
    left.data += rows.begin * (a.is_transposed ? 1 : a.row_stride);
    right.data += columns.begin * (b.is_transposed ? b.row_stride : 1);
    onednn::Gemm(rows.size(), shape.depth, columns.size(), left, right,
                 c + rows.begin * c_row_stride + columns.begin, c_row_stride);
  });
}

void MultiplyMatrices(DataType dtype, const MatMulAttrs& attrs, const MatMulShape& shape,
                      const void* a, const void* b, void* c) {
  DispatchType<MatrixProductTypes>(dtype, [&]<typename T>() {
    Multiply(attrs, shape, static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(c));
  });
}

double ProductCycles(const MatMulShape& shape) {
  constexpr double kProductsPerCycle = 8;
  return static_cast<double>(shape.rows) * static_cast<double>(shape.depth * shape.columns) /
         kProductsPerCycle;
}

}  // namespace graphrun
