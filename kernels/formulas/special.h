// The formulas of the special functions. They are Eigen's, and for the host only.
#ifndef GRAPHRUN_KERNELS_FORMULAS_SPECIAL_H_
#define GRAPHRUN_KERNELS_FORMULAS_SPECIAL_H_

#include <cmath>
#include <limits>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

namespace graphrun::formula {

// The base of a formula that sums a series.
struct Series {
  static constexpr double kCycles = 200;
};

struct Lgamma : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::lgamma(x);
  }
};

struct Digamma : Series {
  template <typename T>
  T operator()(T x) const {
    return x == 0 ? -std::numeric_limits<T>::infinity() : Eigen::numext::digamma(x);
  }
};

// Hurwitz's: the sum of (q + k)^-x over k = 0, 1, ...
struct Zeta : Series {
  template <typename T>
  T operator()(T x, T q) const {
    using Eigen::numext::zeta;
    using Limits = std::numeric_limits<T>;
    if (x > 1 && q == Limits::infinity()) return 0;
    // A pole has a sign only if x is even. Eigen would cast x to an integer, which it may not fit.
    if (x > 1 && q <= 0 && q == std::floor(q)) {
      return x == 2 * std::floor(x / 2) ? Limits::infinity() : Limits::quiet_NaN();
    }
    // Eigen adds the terms below zero one by one. Many of them are better had as a difference.
    constexpr T kFarBelowZero = -1000;
    const T fraction = q - std::floor(q);
    if (!(q < kFarBelowZero && fraction > 0 && x > 1)) return zeta(x, q);
    return zeta(x, fraction) + std::pow(T(-1), x) * (zeta(x, 1 - fraction) - zeta(x, 1 - q));
  }
};

struct Polygamma : Series {
  template <typename T>
  T operator()(T n, T x) const {
    if (n < 0 || n != std::floor(n)) return std::numeric_limits<T>::quiet_NaN();
    if (n == 0) return Eigen::numext::digamma(x);
    return std::pow(T(-1), n + 1) * std::exp(Lgamma()(n + 1)) * Zeta()(n + 1, x);
  }
};

// The regularised incomplete gamma functions: the lower, the upper, and the lower's slope in a.

struct Igamma : Series {
  template <typename T>
  T operator()(T a, T x) const {
    return Eigen::numext::igamma(a, x);
  }
};

struct Igammac : Series {
  template <typename T>
  T operator()(T a, T x) const {
    return Eigen::numext::igammac(a, x);
  }
};

struct IgammaGradA : Series {
  template <typename T>
  T operator()(T a, T x) const {
    return Eigen::numext::igamma_der_a(a, x);
  }
};

// The slope in alpha of the quantile of a gamma distribution that is at `sample`.
struct GammaSampleSlope : Series {
  template <typename T>
  T operator()(T alpha, T sample) const {
    return Eigen::numext::gamma_sample_der_alpha(alpha, sample);
  }
};

struct Betainc : Series {
  template <typename T>
  T operator()(T a, T b, T x) const {
    return Eigen::numext::betainc(a, b, x);
  }
};

// The quantile of the standard normal distribution.
struct Ndtri : Series {
  template <typename T>
  T operator()(T p) const {
    return p < 0 || p > 1 ? std::numeric_limits<T>::quiet_NaN() : Eigen::numext::ndtri(p);
  }
};

struct Erfinv : Series {
  template <typename T>
  T operator()(T x) const {
    return Ndtri()(x / 2 + T(0.5)) / std::numbers::sqrt2_v<T>;
  }
};

// Modified Bessel functions of the first kind. Those that end in e are scaled by exp(-|x|).

struct BesselI0 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_i0(x);
  }
};

struct BesselI0e : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_i0e(x);
  }
};

struct BesselI1 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_i1(x);
  }
};

struct BesselI1e : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_i1e(x);
  }
};

// Modified Bessel functions of the second kind. Those that end in e are scaled by exp(x).

struct BesselK0 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_k0(x);
  }
};

struct BesselK0e : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_k0e(x);
  }
};

struct BesselK1 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_k1(x);
  }
};

struct BesselK1e : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_k1e(x);
  }
};

// Bessel functions of the first kind, and of the second.

struct BesselJ0 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_j0(x);
  }
};

struct BesselJ1 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_j1(x);
  }
};

struct BesselY0 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_y0(x);
  }
};

struct BesselY1 : Series {
  template <typename T>
  T operator()(T x) const {
    return Eigen::numext::bessel_y1(x);
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_SPECIAL_H_
