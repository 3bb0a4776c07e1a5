// The function that a fused convolution or matrix product applies to each element of its result.
#ifndef GRAPHRUN_KERNELS_CPU_ACTIVATION_H_
#define GRAPHRUN_KERNELS_CPU_ACTIVATION_H_

#include <cstdint>
#include <limits>

namespace graphrun {

class ProgramRunner;

// Bounds that let NaN through.
struct Clamp {
  static constexpr float kUnbounded = std::numeric_limits<float>::infinity();

  bool Acts() const { return low != -kUnbounded || high != kUnbounded; }

  float low = -kUnbounded;
  float high = kUnbounded;
};

// Either a clamp, which kernels apply in registers, or a program of one input.
struct Activation {
  bool IsClamp() const { return program == nullptr; }

  // In place.
  void Apply(float* values, int64_t count) const;

  Clamp clamp;
  const ProgramRunner* program = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_ACTIVATION_H_
