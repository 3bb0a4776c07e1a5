// The formulas of the activation functions. All of them let NaN through.
#ifndef GRAPHRUN_KERNELS_FORMULAS_ACTIVATION_H_
#define GRAPHRUN_KERNELS_FORMULAS_ACTIVATION_H_

#include <cmath>

#include "kernels/formulas/formula.h"
#include "kernels/nn/selu_constants.h"

namespace graphrun::formula {

struct Relu {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return IsNegative(x) ? T(0) : x;
  }
};

struct Relu6 {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return x > T(6) ? T(6) : Relu()(x);
  }
};

// Not max(x, alpha * x), which differs where alpha exceeds 1.
struct LeakyRelu {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return x > 0 ? x : x * alpha;
  }

  float alpha;
};

struct Elu : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return x < 0 ? std::expm1(x) : x;
  }
};

struct Selu : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return x < 0 ? T(kSeluScale * kSeluAlpha) * std::expm1(x) : T(kSeluScale) * x;
  }
};

struct Tanh : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return std::tanh(x);
  }
};

struct Sigmoid : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    return T(1) / (T(1) + std::exp(-x));
  }
};

// For integers, which TensorFlow 1 allowed, these two give the real result rounded toward zero.

struct Softplus : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return Relu()(x);
    } else {
      return Relu()(x) + std::log1p(std::exp(-std::abs(x)));
    }
  }
};

struct Softsign {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()([[maybe_unused]] T x) const {
    if constexpr (std::is_integral_v<T>) {
      return 0;
    } else {
      return x / (std::abs(x) + 1);
    }
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_ACTIVATION_H_
