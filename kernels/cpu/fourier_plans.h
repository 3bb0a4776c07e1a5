// Complex Fourier transforms of any length, built on those of fourier_lanes.h.
//
// Each has a `Run` like that of LaneTransform, and scratch memory, so each thread needs its own.
#ifndef GRAPHRUN_KERNELS_CPU_FOURIER_PLANS_H_
#define GRAPHRUN_KERNELS_CPU_FOURIER_PLANS_H_

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "kernels/cpu/fourier_lanes.h"
#include "kernels/cpu/wide_loop.h"

namespace graphrun::fourier {

// One long line whose length has only small factors. Seen as a matrix, it is transformed by
// columns, turned and transposed, and transformed by columns again. The columns fill the lanes.
template <typename T>
class LongTransform {
 public:
  explicit LongTransform(int64_t length)
      : rows_(FactorNearRoot(length)),
        columns_(length / rows_),
        roots_(length),
        first_(rows_),
        second_(columns_),
        lanes_(2 * columns_) {}

  Parts<T>* Run(Parts<T>* values, Parts<T>* scratch) {
    ByColumns(first_, values, rows_, columns_, [&](int64_t row, int64_t column, Parts<T> z) {
      scratch[column * rows_ + row] = z * roots_.At<T>(row * column);
    });
    ByColumns(second_, scratch, columns_, rows_,
              [&](int64_t row, int64_t column, Parts<T> z) { values[row * rows_ + column] = z; });
    return values;
  }

 private:
  static int64_t FactorNearRoot(int64_t length) {
    auto factor = static_cast<int64_t>(std::sqrt(static_cast<double>(length)));
    while (length % factor != 0) --factor;
    return factor;
  }

  template <typename Store>
  void ByColumns(const LaneTransform<T>& transform, const Parts<T>* matrix, int64_t rows,
                 int64_t columns, Store store) {
    for (int64_t first = 0; first < columns; first += Lanes<T>::kCount) {
      const int64_t count = std::min(Lanes<T>::kCount, columns - first);
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t lane = 0; lane < count; ++lane) {
          lanes_[row].re[lane] = matrix[row * columns + first + lane].re;
          lanes_[row].im[lane] = matrix[row * columns + first + lane].im;
        }
      }
      const LaneParts<T>* const result = transform.Run(lanes_.data(), lanes_.data() + rows);
      for (int64_t row = 0; row < rows; ++row) {
        for (int64_t lane = 0; lane < count; ++lane) {
          store(row, first + lane, Parts<T>{result[row].re[lane], result[row].im[lane]});
        }
      }
    }
  }

  int64_t rows_;  // At most `columns_`.
  int64_t columns_;
  Roots roots_;
  LaneTransform<T> first_;
  LaneTransform<T> second_;
  std::vector<LaneParts<T>> lanes_;
};

// `V` is `T` for one long line, and its vector for a line in each lane. Where the length has a
// large prime factor, Bluestein's algorithm makes a convolution of it, with a length that has none.
template <typename T, typename V>
class AnyTransform {
 public:
  explicit AnyTransform(int64_t length) : inner_(InnerLength(length)) {
    if (HasOnlySmallFactors(length)) return;
    const int64_t padded = InnerLength(length);
    chirp_.resize(length);
    work_.resize(2 * padded);
    const Roots roots(2 * length);
    for (int64_t i = 0; i < length; ++i) {
      chirp_[i] = roots.At<T>(i * i % (2 * length));
      work_[i] = {V() + chirp_[i].re, V() - chirp_[i].im};
      work_[(padded - i) % padded] = work_[i];
    }
    const Parts<V>* const spectrum = inner_.Run(work_.data(), work_.data() + padded);
    filter_.resize(padded);
    for (int64_t i = 0; i < padded; ++i) {
      filter_[i] = FirstLane(spectrum[i]).Scaled(1 / static_cast<T>(padded));
    }
  }

  Parts<V>* Run(Parts<V>* values, Parts<V>* scratch) {
    if (chirp_.empty()) return inner_.Run(values, scratch);
    const int64_t padded = std::ssize(filter_);
    Parts<V>* const first = work_.data();
    Parts<V>* const second = first + padded;
    Multiply</*kConjugates=*/false>(values, chirp_, first);
    std::fill(first + chirp_.size(), second, Parts<V>());
    // The inverse transform is the forward one between two conjugations.
    Multiply</*kConjugates=*/false>(inner_.Run(first, second), filter_, first);
    for (int64_t i = 0; i < padded; ++i) first[i].im = -first[i].im;
    Multiply</*kConjugates=*/true>(inner_.Run(first, second), chirp_, values);
    return values;
  }

 private:
  static constexpr bool kIsOneLine = std::is_same_v<T, V>;

  static int64_t InnerLength(int64_t length) {
    if (HasOnlySmallFactors(length)) return length;
    int64_t shortest = 4 * length;
    for (int64_t candidate : {1, 3, 5, 9}) {
      while (candidate < 2 * length - 1) candidate *= 2;
      shortest = std::min(shortest, candidate);
    }
    return shortest;
  }

  static Parts<T> FirstLane(const Parts<V>& z) {
    if constexpr (kIsOneLine) {
      return z;
    } else {
      return {z.re[0], z.im[0]};
    }
  }

  template <bool kConjugates>
  static void Multiply(const Parts<V>* values, const std::vector<Parts<T>>& factors,
                       Parts<V>* out) {
    RunWide([=, size = factors.size(), factor = factors.data()] {
      for (size_t i = 0; i < size; ++i) {
        out[i] = (kConjugates ? values[i].Conjugate() : values[i]) * factor[i];
      }
    });
  }

  std::conditional_t<kIsOneLine, LongTransform<T>, LaneTransform<T>> inner_;

  // Empty unless the transform is a convolution.
  std::vector<Parts<T>> chirp_;
  std::vector<Parts<T>> filter_;  // The spectrum of the conjugate chirp, over its length.
  std::vector<Parts<V>> work_;
};

}  // namespace graphrun::fourier

#endif  // GRAPHRUN_KERNELS_CPU_FOURIER_PLANS_H_
