// The formulas of Cast.
#ifndef GRAPHRUN_KERNELS_FORMULAS_CAST_H_
#define GRAPHRUN_KERNELS_FORMULAS_CAST_H_

#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/formulas/formula.h"

namespace graphrun::formula {

// Rounds toward zero. C++ leaves the result undefined where it does not fit, and TensorFlow's then
// depends on the CPU and on the element's position. This gives the result of x86's scalar
// instructions everywhere: the lowest int32 or int64, or else the low bits.
template <typename Int, typename Float>
GRAPHRUN_HOST_DEVICE Int FloatToInteger(Float x) {
  if constexpr (std::is_same_v<Int, uint64_t>) {
    if (x >= Float(0x1p63) && x < Float(0x1p64)) return static_cast<Int>(x);
  }
  constexpr bool kFitsInt32 = std::numeric_limits<Int>::digits <= 31;
  using Signed = std::conditional_t<kFitsInt32, int32_t, int64_t>;
  constexpr Float kLowest = std::numeric_limits<Signed>::lowest();
  return static_cast<Int>(static_cast<Signed>(std::abs(x) < -kLowest ? x : kLowest));
}

// A complex number that becomes a real one, or a bool, loses its imaginary part.
template <typename To>
struct CastTo {
  template <typename From>
  GRAPHRUN_HOST_DEVICE To operator()(From x) const {
    if constexpr (kIsComplex<From> && !kIsComplex<To>) {
      return (*this)(x.real());
    } else if constexpr (kIsComplex<To> && !kIsComplex<From>) {
      return To(static_cast<typename To::value_type>(x));
    } else if constexpr (std::is_same_v<To, bool>) {
      return x != 0;
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      return FloatToInteger<To>(x);
    } else {
      return static_cast<To>(x);
    }
  }
};

// Clears all but the leading `digits` bits of the significand, so that a cast to a type with that
// many has nothing to round.
struct KeepDigits {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return T((*this)(x.real()), (*this)(x.imag()));
    } else {
      // Not a mask on the bits: GCC 12.2 drops one of 0xffff0000 that follows a test for NaN.
      if (!std::isfinite(x)) return x;
      int exponent = 0;
      const T fraction = std::frexp(x, &exponent);
      return std::ldexp(std::trunc(std::ldexp(fraction, digits)), exponent - digits);
    }
  }

  int digits;
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_CAST_H_
