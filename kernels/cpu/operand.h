// One input of a one-dimensional inner loop.
#ifndef GRAPHRUN_KERNELS_CPU_OPERAND_H_
#define GRAPHRUN_KERNELS_CPU_OPERAND_H_

#include <cstdint>

namespace graphrun {

// Consecutive elements or, where the input is broadcast, one element that repeats.
template <typename T>
struct Operand {
  const T& operator[](int64_t index) const { return data[repeats ? 0 : index]; }

  const T* data;
  bool repeats = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_OPERAND_H_
