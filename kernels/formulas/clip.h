// The formula of ClipByValue.
#ifndef GRAPHRUN_KERNELS_FORMULAS_CLIP_H_
#define GRAPHRUN_KERNELS_FORMULAS_CLIP_H_

#include "kernels/formulas/formula.h"

namespace graphrun::formula {

// Where the bounds cross, `low` wins. A NaN stays, a bound that is NaN has no effect, and the parts
// of a complex number are clipped apart.
struct Clip {
  template <typename T>
  GRAPHRUN_HOST_DEVICE T operator()(T x, T low, T high) const {
    if constexpr (kIsComplex<T>) {
      return {(*this)(x.real(), low.real(), high.real()),
              (*this)(x.imag(), low.imag(), high.imag())};
    } else {
      const T capped = high < x ? high : x;
      return capped < low ? low : capped;
    }
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_CLIP_H_
