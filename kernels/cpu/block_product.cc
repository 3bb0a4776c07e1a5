#include "kernels/cpu/block_product.h"

#include <algorithm>
#include <cstring>

#include "kernels/cpu/onednn.h"
#include "kernels/cpu/openblas.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/formulas/binary.h"

namespace graphrun {
namespace {

// With fewer rows or columns, nothing that is packed would be used often enough.
constexpr int64_t kFewestToPack = 4;

// The elements of four vectors.
template <typename T>
constexpr int64_t kSumsInRegisters = 128 / sizeof(T);

template <typename T>
void MultiplyOneByOne(const BlockProduct<T>& p) {
  const int64_t a_step = p.a.column_step();
  const int64_t b_step = p.b.row_step();
  for (int64_t i = 0; i < p.rows; ++i) {
    for (int64_t j = 0; j < p.columns; ++j) {
      const T* const a = p.a.At(i, 0);
      const T* const b = p.b.At(0, j);
      T sum = 0;
      for (int64_t k = 0; k < p.depth; ++k) {
        sum = formula::MultiplyAdd(sum, a[k * a_step], b[k * b_step]);
      }
      p.c[i * p.c_row_stride + j] = sum;
    }
  }
}

// `count` is a multiple of kSumsInRegisters.
template <typename T>
T DotOfVectors(const T* a, const T* b, int64_t count) {
  using Real = std::conditional_t<formula::kIsComplex<T>, decltype(std::real(T())), T>;
  using Vector [[gnu::vector_size(32)]] = Real;
  constexpr int64_t kLanes = 32 / sizeof(Real);
  const Real* const x = reinterpret_cast<const Real*>(a);
  const Real* const y = reinterpret_cast<const Real*>(b);
  Vector sums[4] = {};
  [[maybe_unused]] Vector crossed[4] =
      {};  // Each real part times an imaginary one, and the reverse.
  for (int64_t k = 0; k < count * (formula::kIsComplex<T> ? 2 : 1); k += 4 * kLanes) {
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) {
      Vector left;
      Vector right;
      std::memcpy(&left, x + k + v * kLanes, sizeof(left));
      std::memcpy(&right, y + k + v * kLanes, sizeof(right));
      sums[v] += left * right;
      if constexpr (std::is_same_v<T, complex64>) {
        crossed[v] += left * Vector{right[1], right[0], right[3], right[2],
                                    right[5], right[4], right[7], right[6]};
      } else if constexpr (std::is_same_v<T, complex128>) {
        crossed[v] += left * Vector{right[1], right[0], right[3], right[2]};
      }
    }
  }
  const Vector sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  [[maybe_unused]] const Vector cross = (crossed[0] + crossed[1]) + (crossed[2] + crossed[3]);
  T total = 0;
#pragma GCC unroll 4
  for (int64_t lane = 0; lane < kLanes; lane += 2) {
    if constexpr (formula::kIsComplex<T>) {
      total += T(sum[lane] - sum[lane + 1], cross[lane] + cross[lane + 1]);
    } else {
      total += sum[lane] + sum[lane + 1];
    }
  }
  return total;
}

// Both operands are consecutive along the depth.
template <typename T>
GRAPHRUN_WIDE void MultiplyByDots(const BlockProduct<T>& p) {
  const int64_t whole = p.depth - p.depth % kSumsInRegisters<T>;
  for (int64_t i = 0; i < p.rows; ++i) {
    for (int64_t j = 0; j < p.columns; ++j) {
      const T* const a = p.a.At(i, 0);
      const T* const b = p.b.At(0, j);
      T sum = DotOfVectors(a, b, whole);
      for (int64_t k = whole; k < p.depth; ++k) sum = formula::MultiplyAdd(sum, a[k], b[k]);
      p.c[i * p.c_row_stride + j] = sum;
    }
  }
}

// Each row of the result is a weighted sum of those of `b`, which are consecutive. A few of them
// are read at a time, from start to end.
template <typename T>
GRAPHRUN_WIDE void MultiplyByRows(const BlockProduct<T>& p) {
  constexpr int64_t kSums = kSumsInRegisters<T>;
  constexpr int64_t kRowsAtOnce = 8;
  const int64_t whole = p.columns - p.columns % kSums;
  for (int64_t i = 0; i < p.rows; ++i) {
    T* const c = p.c + i * p.c_row_stride;
    std::fill_n(c, p.columns, T(0));
    for (int64_t first = 0; first < p.depth; first += kRowsAtOnce) {
      const auto add_rows = [&](int64_t column, int64_t count) {
        for (int64_t k = first; k < std::min(first + kRowsAtOnce, p.depth); ++k) {
          const T weight = *p.a.At(i, k);
          const T* const b = p.b.At(k, column);
          GRAPHRUN_INDEPENDENT
          for (int64_t s = 0; s < count; ++s) {
            c[column + s] = formula::MultiplyAdd(c[column + s], weight, b[s]);
          }
        }
      };
      for (int64_t column = 0; column < whole; column += kSums) {
        add_rows(column, kSums);
      }
      if (whole < p.columns) add_rows(whole, p.columns - whole);
    }
  }
}

// For matrices too small to repay packing. `b` has consecutive rows of at least one vector, and the
// last vector of a row may overlap the one before.
template <typename T, int kBytes>
GRAPHRUN_WIDE void MultiplyUnpacked(const BlockProduct<T>& p) {
  using Vector [[gnu::vector_size(kBytes)]] = T;
  constexpr int64_t kLanes = kBytes / sizeof(T);
  const int64_t a_step = p.a.column_step();
  for (int64_t i = 0; i < p.rows; i += 2) {
    const int64_t next = std::min(i + 1, p.rows - 1);
    const T* const upper = p.a.At(i, 0);
    const T* const lower = p.a.At(next, 0);
    for (int64_t start = 0; start < p.columns; start += kLanes) {
      const int64_t j = std::min(start, p.columns - kLanes);
      Vector upper_sums = {};
      Vector lower_sums = {};
      for (int64_t k = 0; k < p.depth; ++k) {
        Vector b;
        std::memcpy(&b, p.b.data + k * p.b.row_stride + j, kBytes);
        upper_sums += upper[k * a_step] * b;
        lower_sums += lower[k * a_step] * b;
      }
      std::memcpy(p.c + i * p.c_row_stride + j, &upper_sums, kBytes);
      std::memcpy(p.c + next * p.c_row_stride + j, &lower_sums, kBytes);
    }
  }
}

// Tiles of the result, of four rows by kVectors, stay in registers while a packed panel of `b` goes
// by.
template <typename T, int kVectors>
struct TiledProduct {
  using Vector [[gnu::vector_size(32)]] = T;
  static constexpr int64_t kRows = 4;
  static constexpr int64_t kColumns = kVectors * 32 / sizeof(T);
  static constexpr int64_t kDepth = 256;

  GRAPHRUN_WIDE static void Run(const BlockProduct<T>& p) {
    alignas(32) T panel[kDepth * kColumns];
    for (int64_t k = 0; k < p.depth; k += kDepth) {
      const int64_t depth = std::min(kDepth, p.depth - k);
      for (int64_t j = 0; j < p.columns; j += kColumns) {
        const int64_t columns = std::min(kColumns, p.columns - j);
        Pack({p.b.At(k, j), p.b.row_stride, p.b.is_transposed}, depth, columns, panel);
        for (int64_t i = 0; i < p.rows; i += kRows) {
          AddTile(p, i, k, depth, panel, j, columns);
        }
      }
    }
  }

  static void Pack(Factor<T> b, int64_t depth, int64_t columns, T* panel) {
    for (int64_t k = 0; k < depth; ++k, panel += kColumns) {
      if (columns == kColumns && !b.is_transposed) {
        std::memcpy(panel, b.At(k, 0), kColumns * sizeof(T));
        continue;
      }
      std::memset(panel, 0, kColumns * sizeof(T));
      for (int64_t j = 0; j < columns; ++j) panel[j] = *b.At(k, j);
    }
  }

  static void AddTile(const BlockProduct<T>& p, int64_t row, int64_t start, int64_t depth,
                      const T* panel, int64_t column, int64_t columns) {
    const T* a[kRows];
#pragma GCC unroll 4
    for (int64_t i = 0; i < kRows; ++i) a[i] = p.a.At(std::min(row + i, p.rows - 1), start);
    const int64_t a_step = p.a.column_step();
    Vector sums[kRows][kVectors] = {};
    for (int64_t k = 0; k < depth; ++k) {
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; ++v) {
        Vector b;
        std::memcpy(&b, panel + k * kColumns + v * kColumns / kVectors, sizeof(b));
#pragma GCC unroll 4
        for (int64_t i = 0; i < kRows; ++i) sums[i][v] += a[i][k * a_step] * b;
      }
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < kRows; ++i) {
      if (row + i >= p.rows) break;
      T results[kColumns];
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; ++v) {
        const Vector sum = sums[i][v];
        std::memcpy(results + v * kColumns / kVectors, &sum, sizeof(sum));
      }
      T* const c = p.c + (row + i) * p.c_row_stride + column;
      if (columns == kColumns && start == 0) {
        std::memcpy(c, results, sizeof(results));
        continue;
      }
      for (int64_t j = 0; j < columns; ++j) c[j] = start == 0 ? results[j] : c[j] + results[j];
    }
  }
};

// False for the products that it is not worth calling for.
template <typename T>
bool MultiplyInLibrary(const BlockProduct<T>& p) {
  const double work = static_cast<double>(p.rows * p.depth) * static_cast<double>(p.columns);
  if constexpr (std::is_same_v<T, float>) {
    if (work < 8 * 8 * 8) return false;
    onednn::Gemm(p.rows, p.depth, p.columns, {p.a.data, p.a.row_stride, p.a.is_transposed},
                 {p.b.data, p.b.row_stride, p.b.is_transposed}, p.c, p.c_row_stride);
    return true;
  } else if constexpr (!std::is_integral_v<T>) {
    const int64_t largest =
        std::max({p.rows, p.depth, p.columns, p.a.row_stride, p.b.row_stride, p.c_row_stride});
    if (work < (formula::kIsComplex<T> ? 8 * 8 * 8 : 32 * 32 * 32)) return false;
    if (largest > openblas::kLargestSize) return false;
    static const auto gemm = openblas::Routine::Find<T>("gemm");
    if (!gemm) return false;
    // BLAS has its matrices by columns, so it computes the transpose.
    gemm(p.b.is_transposed ? 'T' : 'N', p.a.is_transposed ? 'T' : 'N', p.columns, p.rows, p.depth,
         T(1), p.b.data, p.b.row_stride, p.a.data, p.a.row_stride, T(0), p.c, p.c_row_stride);
    return true;
  }
  return false;
}

}  // namespace

template <typename T>
void BlockProduct<T>::Run() const {
  const bool has_vectors = HasWideLoops();
  const bool is_small = rows * depth * columns <= 1024;
  if constexpr (!formula::kIsComplex<T>) {
    if (has_vectors && is_small && !b.is_transposed && rows > 1) {
      if (columns * sizeof(T) >= 32) return MultiplyUnpacked<T, 32>(*this);
      if (columns * sizeof(T) >= 16) return MultiplyUnpacked<T, 16>(*this);
    }
  }
  if (rows * columns <= 16 && depth < 16) return MultiplyOneByOne(*this);
  // For float, oneDNN has its own ways with a few long rows.
  const int64_t thin =
      std::is_same_v<T, float> && rows * depth * columns > 4096 ? 0 : kFewestToPack;
  const bool has_dots = a.column_step() == 1 && b.row_step() == 1 && depth >= kSumsInRegisters<T>;
  const bool has_rows = b.column_step() == 1 && columns >= kSumsInRegisters<T>;
  if (has_vectors && has_dots && (columns == 1 || std::min(rows, columns) < thin)) {
    return MultiplyByDots(*this);
  }
  if (has_vectors && has_rows && rows < thin) return MultiplyByRows(*this);
  if (MultiplyInLibrary(*this)) return;
  if constexpr (formula::kIsComplex<T>) {
    if (has_vectors && has_dots) return MultiplyByDots(*this);
    if (has_vectors && has_rows) return MultiplyByRows(*this);
  } else if (has_vectors && !is_small && rows > 1 && columns >= kFewestToPack) {
    if (columns <= TiledProduct<T, 1>::kColumns) return TiledProduct<T, 1>::Run(*this);
    return TiledProduct<T, 2>::Run(*this);
  }
  MultiplyOneByOne(*this);
}

template struct BlockProduct<float>;
template struct BlockProduct<double>;
template struct BlockProduct<complex64>;
template struct BlockProduct<complex128>;
template struct BlockProduct<uint8>;
template struct BlockProduct<uint16>;
template struct BlockProduct<uint32>;
template struct BlockProduct<uint64>;

}  // namespace graphrun
