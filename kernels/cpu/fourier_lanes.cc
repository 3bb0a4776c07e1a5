#include "kernels/cpu/fourier_lanes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "kernels/cpu/wide_loop.h"

namespace graphrun::fourier {
namespace {

// The angle is taken from the nearest axis, which makes it exact on one.
Parts<double> RootOfUnity(int64_t power, int64_t n) {
  const int64_t quarters = (4 * power + n / 2) / n;
  const double angle =
      std::numbers::pi / 2 * static_cast<double>(4 * power - quarters * n) / static_cast<double>(n);
  Parts<double> root = {std::cos(angle), -std::sin(angle)};
  for (int64_t i = 0; i < quarters; ++i) root = root.TimesMinusI();
  return root;
}

// The transform of a few values, in place. With kRadix 0, `radix` is any odd number.
template <int kRadix, typename T>
void Butterfly(LaneParts<T>* z, int64_t radix, const Parts<T>* roots, int64_t root_step) {
  using Z = LaneParts<T>;
  if constexpr (kRadix == 2) {
    const Z difference = z[0] - z[1];
    z[0] = z[0] + z[1];
    z[1] = difference;
  } else if constexpr (kRadix == 4) {
    const Z even_sum = z[0] + z[2];
    const Z even_difference = z[0] - z[2];
    const Z odd_sum = z[1] + z[3];
    const Z odd_difference = (z[1] - z[3]).TimesMinusI();
    z[0] = even_sum + odd_sum;
    z[1] = even_difference + odd_difference;
    z[2] = even_sum - odd_sum;
    z[3] = even_difference - odd_difference;
  } else {
    // Values j and radix - j meet conjugate roots.
    constexpr int kPairs = (kRadix == 0 ? kLargestRadix : kRadix) / 2;
    Z sums[kPairs];
    Z differences[kPairs];
    const Z first = z[0];
#pragma GCC unroll 2
    for (int64_t j = 1; j <= radix / 2; ++j) {
      sums[j - 1] = z[j] + z[radix - j];
      differences[j - 1] = (z[radix - j] - z[j]).TimesMinusI();
      z[0] = z[0] + sums[j - 1];
    }
#pragma GCC unroll 2
    for (int64_t k = 1; k <= radix / 2; ++k) {
      Z even = first;
      Z odd = {};
      int64_t power = 0;
#pragma GCC unroll 2
      for (int64_t j = 0; j < radix / 2; ++j) {
        power += power + k < radix ? k : k - radix;
        even = even + sums[j].Scaled(roots[power * root_step].re);
        odd = odd + differences[j].Scaled(roots[power * root_step].im);
      }
      z[k] = even + odd;
      z[radix - k] = even - odd;
    }
  }
}

// Splits each of `done` interleaved transforms into `radix` shorter ones.
template <int kRadix, typename T>
void Split(int64_t any_radix, int64_t length, int64_t done, const Parts<T>* __restrict roots,
           const LaneParts<T>* __restrict from, LaneParts<T>* __restrict to) {
  RunWide([=] {
    const int64_t radix = kRadix == 0 ? any_radix : kRadix;
    const int64_t part = length / radix;
    for (int64_t start = 0; start < part; start += done) {
      for (int64_t i = 0; i < done; ++i) {
        LaneParts<T> z[kRadix == 0 ? kLargestRadix : kRadix];
#pragma GCC unroll 5
        for (int64_t j = 0; j < radix; ++j) {
          z[j].re = from[start + i + j * part].re;
          z[j].im = from[start + i + j * part].im;
        }
        Butterfly<kRadix, T>(z, radix, roots, part);
#pragma GCC unroll 5
        for (int64_t k = 0; k < radix; ++k) {
          if (k > 0 && start > 0) z[k] = z[k] * roots[start * k];
          to[start * radix + i + k * done].re = z[k].re;
          to[start * radix + i + k * done].im = z[k].im;
        }
      }
    }
  });
}

}  // namespace

Roots::Roots(int64_t n)
    : shift_(std::max(5, static_cast<int>(std::bit_width(static_cast<uint64_t>(n))) / 2)) {
  const int64_t step = int64_t{1} << shift_;
  for (int64_t power = 0; power < std::min(step, n); ++power) {
    fine_.push_back(RootOfUnity(power, n));
  }
  for (int64_t power = 0; power < n; power += step) coarse_.push_back(RootOfUnity(power, n));
}

bool HasOnlySmallFactors(int64_t length) {
  for (int64_t factor = 2; factor <= kLargestRadix && length > 1; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

template <typename T>
LaneTransform<T>::LaneTransform(int64_t length) : roots_(length) {
  const Roots roots(length);
  for (int64_t i = 0; i < length; ++i) roots_[i] = roots.At<T>(i);
}

template <typename T>
LaneParts<T>* LaneTransform<T>::Run(LaneParts<T>* values, LaneParts<T>* scratch) const {
  const int64_t length = std::ssize(roots_);
  for (int64_t done = 1; done < length;) {
    const int64_t rest = length / done;
    int64_t radix = rest % 4 == 0 ? 4 : 2;
    while (rest % radix != 0) ++radix;
    auto split = Split<0, T>;
    if (radix == 2) split = Split<2, T>;
    if (radix == 3) split = Split<3, T>;
    if (radix == 4) split = Split<4, T>;
    if (radix == 5) split = Split<5, T>;
    split(radix, length, done, roots_.data(), values, scratch);
    std::swap(values, scratch);
    done *= radix;
  }
  return values;
}

template class LaneTransform<float>;
template class LaneTransform<double>;

}  // namespace graphrun::fourier
