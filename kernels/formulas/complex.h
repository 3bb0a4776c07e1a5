// The formulas that make complex numbers or take them apart.
#ifndef GRAPHRUN_KERNELS_FORMULAS_COMPLEX_H_
#define GRAPHRUN_KERNELS_FORMULAS_COMPLEX_H_

#include "kernels/formulas/formula.h"

namespace graphrun::formula {

struct Complex {
  template <typename T>
  GRAPHRUN_HOST_DEVICE std::complex<T> operator()(T real, T imag) const {
    return {real, imag};
  }
};

struct Conj {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T z) const {
    return std::conj(z);
  }
};

struct Real {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(std::complex<T> z) const {
    return z.real();
  }
};

struct Imag {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(std::complex<T> z) const {
    return z.imag();
  }
};

struct Angle : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(std::complex<T> z) const {
    return std::arg(z);
  }
};

struct ComplexAbs : Costly {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(std::complex<T> z) const {
    return std::abs(z);
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_COMPLEX_H_
