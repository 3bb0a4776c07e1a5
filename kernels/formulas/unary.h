// The formulas of the math ops with one input.
#ifndef GRAPHRUN_KERNELS_FORMULAS_UNARY_H_
#define GRAPHRUN_KERNELS_FORMULAS_UNARY_H_

#include <cmath>

#include "kernels/formulas/formula.h"

namespace graphrun::formula {

struct Neg {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return -Wrapping(x);
  }
};

struct Abs {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return IsNegative(x) ? Neg()(x) : x;
    } else {
      return std::abs(x);
    }
  }
};

struct Sign {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return x == T(0) ? T(0) : x / std::abs(x);
    } else {
      return IsNotANumber(x) ? x : T((x > 0) - (x < 0));
    }
  }
};

struct Square {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return Product(x, x);
  }
};

struct Reciprocal {
  static constexpr double kCycles = 8;

  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return T(1) / x;
  }
};

struct Sqrt {
  static constexpr double kCycles = 8;

  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::sqrt(x);
  }
};

struct Rsqrt {
  static constexpr double kCycles = 8;

  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return T(1) / std::sqrt(x);
  }
};

struct Exp : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::exp(x);
  }
};

struct Log : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::log(x);
  }
};

struct Expm1 : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      if (!(std::norm(x) < 1)) return std::exp(x) - T(1);
      // exp(a) cos(b) - 1, without the cancellation.
      const auto half_sine = std::sin(x.imag() / 2);
      return T(std::expm1(x.real()) * std::cos(x.imag()) - 2 * half_sine * half_sine,
               std::exp(x.real()) * std::sin(x.imag()));
    } else {
      return std::expm1(x);
    }
  }
};

struct Log1p : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      if (!(std::norm(x) < 0.25f)) return std::log(T(1) + x);
      // |1 + x|^2 - 1, without the cancellation.
      const auto excess = 2 * x.real() + std::norm(x);
      return T(std::log1p(excess) / 2, std::atan2(x.imag(), 1 + x.real()));
    } else {
      return std::log1p(x);
    }
  }
};

struct Sin : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::sin(x);
  }
};

struct Cos : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::cos(x);
  }
};

struct Erf : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::erf(x);
  }
};

struct Erfc : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::erfc(x);
  }
};

struct Floor {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::floor(x);
  }
};

struct Ceil {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::ceil(x);
  }
};

// Ties go to even.
struct Round {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return std::rint(x);
    }
  }
};

struct IsNan {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x) const {
    return std::isnan(x);
  }
};

struct IsInf {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x) const {
    return std::isinf(x);
  }
};

struct IsFinite {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x) const {
    return std::isfinite(x);
  }
};

struct LogicalNot {
  GRAPHRUN_HOST_DEVICE bool operator()(bool x) const { return !x; }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_UNARY_H_
