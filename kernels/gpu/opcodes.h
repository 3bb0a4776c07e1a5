// The arithmetic of an ElementwiseProgram on the GPU.
#ifndef GRAPHRUN_KERNELS_GPU_OPCODES_H_
#define GRAPHRUN_KERNELS_GPU_OPCODES_H_

#include "kernels/formulas/activation.h"
#include "kernels/formulas/binary.h"
#include "kernels/formulas/unary.h"
#include "kernels/gpu/quad.h"
#include "runtime/graph/elementwise_program.h"

namespace graphrun::gpu {

// A unary opcode ignores `y`. One that is no arithmetic gives `x`.
GRAPHRUN_ON_GPU inline Quad Evaluate(Opcode opcode, const Quad& x, const Quad& y) {
#define GRAPHRUN_UNARY_CASE(Name) \
  case Opcode::k##Name:           \
    return ForAll(formula::Name(), x);
#define GRAPHRUN_BINARY_CASE(Name) \
  case Opcode::k##Name:            \
    return ForAll(formula::Name(), x, y);
  switch (opcode) {
    GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_UNARY_CASE)
    GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_BINARY_CASE)
    case Opcode::kGelu:
      return ForAll([](float v) { return 0.5F * v * formula::Erfc()(v * -kSqrtOfHalf); }, x);
    case Opcode::kHardSwish:
      return ForAll([](float v) { return v * (formula::Relu6()(v + 3) / 6); }, x);
    case Opcode::kTanhGelu:
      return ForAll(
          [](float v) {
            return v * formula::Sigmoid()(2 * v * (kTanhGeluLinear + kTanhGeluCubic * v * v));
          },
          x);
    case Opcode::kSwish:
      return ForAll([](float v) { return v * formula::Sigmoid()(v); }, x);
    case Opcode::kLeakyRelu:
      return ForAll([](float v, float slope) { return formula::LeakyRelu{slope}(v); }, x, y);
    default:
      return x;
  }
#undef GRAPHRUN_UNARY_CASE
#undef GRAPHRUN_BINARY_CASE
}

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_OPCODES_H_
