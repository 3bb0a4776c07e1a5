// The Fourier transform of several lines at once, one in each lane of a vector, so that no step
// needs a shuffle. It is Stockham's algorithm, for lengths that have only small prime factors.
#ifndef GRAPHRUN_KERNELS_CPU_FOURIER_LANES_H_
#define GRAPHRUN_KERNELS_CPU_FOURIER_LANES_H_

#include <complex>
#include <cstdint>
#include <vector>

namespace graphrun::fourier {

// A complex number, or one in each lane. It is not cleared when it is made.
template <typename V>
struct alignas(2 * sizeof(V)) Parts {
  Parts operator+(const Parts& z) const { return {re + z.re, im + z.im}; }
  Parts operator-(const Parts& z) const { return {re - z.re, im - z.im}; }
  template <typename T>
  Parts operator*(const Parts<T>& z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  template <typename T>
  Parts Scaled(T factor) const {
    return {re * factor, im * factor};
  }
  Parts Conjugate() const { return {re, -im}; }
  Parts TimesMinusI() const { return {im, -re}; }

  V re;
  V im;
};

template <typename T>
struct Lanes {
  using Vector [[gnu::vector_size(32)]] = T;
  static constexpr int64_t kCount = 32 / sizeof(T);
};

template <typename T>
using LaneParts = Parts<typename Lanes<T>::Vector>;

// The powers of exp(-2 pi i / n), as products from two short tables.
class Roots {
 public:
  explicit Roots(int64_t n);

  // `power` is in [0, n).
  template <typename T>
  Parts<T> At(int64_t power) const {
    const Parts<double> root = coarse_[power >> shift_] * fine_[power & ((1 << shift_) - 1)];
    return {static_cast<T>(root.re), static_cast<T>(root.im)};
  }

 private:
  int shift_;
  std::vector<Parts<double>> coarse_;
  std::vector<Parts<double>> fine_;
};

// The time of a step grows with its factor.
inline constexpr int64_t kLargestRadix = 31;

bool HasOnlySmallFactors(int64_t length);

// `T` is float or double.
template <typename T>
class LaneTransform {
 public:
  explicit LaneTransform(int64_t length);

  // Both arrays have the length, and are overwritten. Returns the one that has the spectrum.
  LaneParts<T>* Run(LaneParts<T>* values, LaneParts<T>* scratch) const;

 private:
  std::vector<Parts<T>> roots_;
};

}  // namespace graphrun::fourier

#endif  // GRAPHRUN_KERNELS_CPU_FOURIER_LANES_H_
