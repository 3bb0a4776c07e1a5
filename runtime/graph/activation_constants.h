// The numbers in the activations that have an instruction of their own in an ElementwiseProgram.
#ifndef GRAPHRUN_RUNTIME_GRAPH_ACTIVATION_CONSTANTS_H_
#define GRAPHRUN_RUNTIME_GRAPH_ACTIVATION_CONSTANTS_H_

namespace graphrun {

inline constexpr float kSqrtOfHalf = 0.70710678F;

// GELU's approximation is x / 2 * (1 + tanh(kTanhGeluLinear * x + kTanhGeluCubic * x^3)).
inline constexpr float kTanhGeluLinear = 0.79788456F;  // sqrt(2 / pi)
inline constexpr float kTanhGeluCubic = 0.044715F * kTanhGeluLinear;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_ACTIVATION_CONSTANTS_H_
