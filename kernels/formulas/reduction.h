// The formulas of the reductions: an associative binary formula, and its Identity, which is the
// result for no elements.
#ifndef GRAPHRUN_KERNELS_FORMULAS_REDUCTION_H_
#define GRAPHRUN_KERNELS_FORMULAS_REDUCTION_H_

#include <cmath>
#include <limits>

#include "kernels/formulas/binary.h"

namespace graphrun::formula {

struct Sum : Add {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    return T(0);
  }
};

struct Prod : Mul {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    return T(1);
  }
};

struct Max : Maximum {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    using Limits = std::numeric_limits<T>;
    return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  }
};

struct Min : Minimum {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    using Limits = std::numeric_limits<T>;
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  }
};

struct All : LogicalAnd {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    return true;
  }
};

struct Any : LogicalOr {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    return false;
  }
};

// log(exp(x) + exp(y))
struct LogSumExp : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE static T Identity() {
    return -std::numeric_limits<T>::infinity();
  }

  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T y) const {
    if (x == y && std::isinf(x)) return x;
    return (x < y ? y : x) + std::log1p(std::exp(-std::abs(x - y)));
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_REDUCTION_H_
