// The formulas of the ops that carry a gradient back through an element-wise function. Arguments
// are in the order of the op's inputs: x is the function's argument, y its result and dy the
// result's gradient.
#ifndef GRAPHRUN_KERNELS_FORMULAS_GRADIENT_H_
#define GRAPHRUN_KERNELS_FORMULAS_GRADIENT_H_

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/formulas/formula.h"
#include "kernels/nn/selu_constants.h"

namespace graphrun::formula {

template <typename T>
GRAPHRUN_HOST_DEVICE T ConjugateIfComplex(T x) {
  if constexpr (kIsComplex<T>) {
    return std::conj(x);
  } else {
    return x;
  }
}

// For float it uses masks. Compilers make a branch of `?:` around arithmetic that may raise a
// floating-point flag, and such a loop neither vectorises nor predicts.
template <typename T>
GRAPHRUN_HOST_DEVICE T Choose(bool condition, T if_true, T if_false) {
  if constexpr (std::is_same_v<T, float>) {
    const int32_t mask = -static_cast<int32_t>(condition);
    return std::bit_cast<float>((std::bit_cast<int32_t>(if_true) & mask) |
                                (std::bit_cast<int32_t>(if_false) & ~mask));
  } else {
    return condition ? if_true : if_false;
  }
}

// These two multiply by zero, as TensorFlow does, so a gradient that is not finite gives NaN.

struct ReluGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T x) const {
    return dy * Choose<T>(x > 0, 1, 0);
  }
};

struct Relu6Grad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T x) const {
    return dy * Choose<T>((x > 0) & (x < 6), 1, 0);
  }
};

struct LeakyReluGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T x) const {
    return dy * Choose<T>(x > 0, 1, alpha);
  }

  float alpha;
};

struct EluGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T y) const {
    return dy * Choose<T>(y < 0, y + 1, 1);
  }
};

struct SeluGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T y) const {
    return dy * Choose<T>(y < 0, y + T(kSeluScale * kSeluAlpha), kSeluScale);
  }
};

struct SoftplusGrad : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T x) const {
    return dy / (std::exp(-x) + 1);
  }
};

struct SoftsignGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T dy, T x) const {
    const T denominator = std::abs(x) + 1;
    return dy / (denominator * denominator);
  }
};

struct TanhGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T y, T dy) const {
    return dy * (T(1) - y * y);
  }
};

struct SigmoidGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T y, T dy) const {
    return dy * y * (T(1) - y);
  }
};

// In these three a zero gradient stays zero, even where the derivative is infinite. Unlike the two
// above, they conjugate a complex y themselves.

struct SqrtGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T y, T dy) const {
    return Choose<T>(dy == T(0), 0, T(0.5) * dy / ConjugateIfComplex(y));
  }
};

struct RsqrtGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T y, T dy) const {
    const T root = ConjugateIfComplex(y);
    return Choose<T>(dy == T(0), 0, T(-0.5) * (dy * root) * (root * root));
  }
};

struct ReciprocalGrad {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T y, T dy) const {
    const T inverse = ConjugateIfComplex(y);
    return Choose<T>(dy == T(0), 0, -dy * inverse * inverse);
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_GRADIENT_H_
