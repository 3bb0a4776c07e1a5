// The arithmetic of an ElementwiseProgram on the GPU.
#ifndef GRAPHRUN_KERNELS_GPU_OPCODES_H_
#define GRAPHRUN_KERNELS_GPU_OPCODES_H_

#include "kernels/formulas/activation.h"
#include "kernels/formulas/binary.h"
#include "kernels/formulas/unary.h"
#include "kernels/gpu/launch.h"
#include "runtime/graph/elementwise_program.h"

namespace graphrun::gpu {

// A unary opcode ignores `y`. One that is no arithmetic gives `x`.
GRAPHRUN_ON_GPU inline float Evaluate(Opcode opcode, float x, float y) {
#define GRAPHRUN_UNARY_CASE(Name) \
  case Opcode::k##Name:           \
    return formula::Name()(x);
#define GRAPHRUN_BINARY_CASE(Name) \
  case Opcode::k##Name:            \
    return formula::Name()(x, y);
  switch (opcode) {
    GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_UNARY_CASE)
    GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_BINARY_CASE)
    case Opcode::kGelu:
      return 0.5F * x * formula::Erfc()(x * -kSqrtOfHalf);
    case Opcode::kHardSwish:
      return x * (formula::Relu6()(x + 3) / 6);
    case Opcode::kTanhGelu:
      return x * formula::Sigmoid()(2 * x * (kTanhGeluLinear + kTanhGeluCubic * x * x));
    case Opcode::kSwish:
      return x * formula::Sigmoid()(x);
    case Opcode::kLeakyRelu:
      return formula::LeakyRelu{y}(x);
    default:
      return x;
  }
#undef GRAPHRUN_UNARY_CASE
#undef GRAPHRUN_BINARY_CASE
}

// For any instruction but an input or a reduction. `values` are those of the earlier ones.
GRAPHRUN_ON_GPU inline float Evaluate(const ElementwiseProgram::Instruction& instruction,
                                      const float* values) {
  if (instruction.opcode == Opcode::kLiteral) return instruction.literal;
  const bool is_binary = instruction.opcode > Opcode::kOutput;
  return Evaluate(instruction.opcode, values[instruction.x], is_binary ? values[instruction.y] : 0);
}

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_OPCODES_H_
