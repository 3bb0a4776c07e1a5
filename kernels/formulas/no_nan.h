// The formulas of the products and quotients that are 0 where one operand is, and never NaN there.
#ifndef GRAPHRUN_KERNELS_FORMULAS_NO_NAN_H_
#define GRAPHRUN_KERNELS_FORMULAS_NO_NAN_H_

#include <cmath>

#include "kernels/formulas/unary.h"

namespace graphrun::formula {

// These two give 0 where y is 0, whatever x is.

struct DivNoNan {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return y == T(0) ? T(0) : x / y;
  }
};

struct MulNoNan {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return y == T(0) ? T(0) : x * y;
  }
};

// These three give 0 where x is 0, whatever y is.

struct Xdivy {
  static constexpr double kCycles = 8;

  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return x == T(0) ? T(0) : x / y;
  }
};

struct Xlogy : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return x == T(0) ? T(0) : x * std::log(y);
  }
};

struct Xlog1py : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    return x == T(0) ? T(0) : x * Log1p()(y);
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_NO_NAN_H_
