// What the scalar formulas in this folder share.
//
// A formula is a function object that says what an op does to one element, for every device. Its
// call operator is a template over the element type. It may also declare
//  - kCycles, a rough cost for one element, which otherwise counts as 1, and
//  - for a binary formula that is undefined for some integers, `Accepts(y)` and the error message
//    kRejection. Kernels check the right operand before they call it.
#ifndef GRAPHRUN_KERNELS_FORMULAS_FORMULA_H_
#define GRAPHRUN_KERNELS_FORMULAS_FORMULA_H_

#include <complex>
#include <type_traits>

#include "kernels/host_device.h"

namespace graphrun::formula {

// The base of a formula that calls into libm.
struct Costly {
  static constexpr double kCycles = 25;
};

template <typename T>
inline constexpr bool kIsComplex = false;
template <typename T>
inline constexpr bool kIsComplex<std::complex<T>> = true;

// An integer as an unsigned one, whose arithmetic wraps where that of `T` would be undefined. Any
// other value as it is.
template <typename T>
GRAPHRUN_HOST_DEVICE auto Wrapping(T x) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
  } else {
    return x;
  }
}

// Like TensorFlow's, and unlike C++'s, a complex product does not recover an infinity from NaN.
template <typename T>
GRAPHRUN_HOST_DEVICE T Product(T x, T y) {
  if constexpr (kIsComplex<T>) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  } else {
    return Wrapping(x) * Wrapping(y);
  }
}

// These two are false for the types that have no such values, without a compiler warning.

template <typename T>
GRAPHRUN_HOST_DEVICE bool IsNegative(T x) {
  return std::is_signed_v<T> && x < T(0);
}

template <typename T>
GRAPHRUN_HOST_DEVICE bool IsNotANumber(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_FORMULA_H_
