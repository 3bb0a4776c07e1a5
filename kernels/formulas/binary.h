// The formulas of the math ops with two inputs. Integers wrap around on overflow.
#ifndef GRAPHRUN_KERNELS_FORMULAS_BINARY_H_
#define GRAPHRUN_KERNELS_FORMULAS_BINARY_H_

#include <cmath>

#include "kernels/formulas/formula.h"

namespace graphrun::formula {

struct Add {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return Wrapping(x) + Wrapping(y);
  }
};

struct Sub {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return Wrapping(x) - Wrapping(y);
  }
};

struct Mul {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return Product(x, y);
  }
};

// One step of a sum of products.
template <typename T>
GRAPHRUN_HOST_DEVICE T MultiplyAdd(T sum, T x, T y) {
  return Add()(sum, Mul()(x, y));
}

// For complex numbers, the squared magnitude of the difference.
struct SquaredDifference {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    const T difference = Sub()(x, y);
    if constexpr (kIsComplex<T>) {
      return std::conj(difference) * difference;
    } else {
      return Mul()(difference, difference);
    }
  }
};

// The base of the formulas that divide by their right operand.
struct Dividing {
  static constexpr double kCycles = 8;
  static constexpr const char* kRejection = "integer division by zero";

  template <typename T>
  GRAPHRUN_HOST_DEVICE static bool Accepts(T y) {
    return y != 0;
  }

  // Dividing the lowest integer by -1 traps, so that divisor never reaches the hardware.
  template <typename T>
  GRAPHRUN_HOST_DEVICE static bool IsMinusOne(T y) {
    return std::is_signed_v<T> && y == T(-1);
  }
};

// Integers round toward zero.
struct Div : Dividing {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      if (IsMinusOne(y)) return -Wrapping(x);
    }
    return x / y;
  }
};

// The result has the sign of x.
struct TruncateMod : Dividing {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return IsMinusOne(y) ? 0 : x % y;
    } else {
      return std::fmod(x, y);
    }
  }
};

// The result has the sign of y.
struct FloorMod : Dividing {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    const T rest = TruncateMod()(x, y);
    return rest != 0 && IsNegative(rest) != IsNegative(y) ? rest + y : rest;
  }
};

struct TruncateDiv : Dividing {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return Div()(x, y);
    } else {
      return std::trunc(x / y);
    }
  }
};

struct FloorDiv : Dividing {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      const bool was_rounded_up = TruncateMod()(x, y) != 0 && IsNegative(x) != IsNegative(y);
      return Div()(x, y) - was_rounded_up;
    } else {
      return std::floor(x / y);
    }
  }
};

struct Pow : Costly {
  static constexpr const char* kRejection = "integers cannot be raised to a negative power";

  template <typename T>
  GRAPHRUN_HOST_DEVICE static bool Accepts(T y) {
    return !IsNegative(y);
  }

  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      T power = 1;
      for (; y > 0; y >>= 1, x = Mul()(x, x)) {
        if ((y & 1) != 0) power = Mul()(power, x);
      }
      return power;
    } else {
      return std::pow(x, y);
    }
  }
};

// These two give NaN if either operand is NaN.

struct Maximum {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return x < y || IsNotANumber(y) ? y : x;
  }
};

struct Minimum {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return x > y || IsNotANumber(y) ? y : x;
  }
};

struct NextAfter : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T from, T toward) const {
    return std::nextafter(from, toward);
  }
};

struct Less {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x, T y) const {
    return x < y;
  }
};

struct LessEqual {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x, T y) const {
    return x <= y;
  }
};

struct Greater {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x, T y) const {
    return x > y;
  }
};

struct GreaterEqual {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x, T y) const {
    return x >= y;
  }
};

struct Equal {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(const T& x, const T& y) const {
    return x == y;
  }
};

struct NotEqual {
  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(const T& x, const T& y) const {
    return x != y;
  }
};

struct ApproximateEqual {
  static constexpr double kCycles = 2;

  template <typename T>
  GRAPHRUN_HOST_DEVICE bool operator()(T x, T y) const {
    return std::abs(x - y) <= tolerance;
  }

  float tolerance;
};

struct LogicalAnd {
  GRAPHRUN_HOST_DEVICE bool operator()(bool x, bool y) const { return x && y; }
};

struct LogicalOr {
  GRAPHRUN_HOST_DEVICE bool operator()(bool x, bool y) const { return x || y; }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_BINARY_H_
