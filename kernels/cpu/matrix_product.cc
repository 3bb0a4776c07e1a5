#include "kernels/cpu/matrix_product.h"

// Rows are shared out by ParallelFor, which knows the session's limit.
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Core>

#include "kernels/cpu/onednn.h"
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
    const ScopedThreadCount threads(IsWorthSharing(ProductCycles(shape)) ? ThreadCount() : 1);
    onednn::Gemm(attrs.transpose_a, attrs.transpose_b, shape.rows, shape.depth, shape.columns, a, b,
                 c);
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
