#include "kernels/gpu/epilogue.h"

#include <algorithm>

#include "kernels/formulas/activation.h"
#include "kernels/formulas/binary.h"
#include "kernels/formulas/unary.h"
#include "kernels/gpu/launch.h"
#include "runtime/core/memory_space.h"

namespace graphrun::gpu {
namespace {

GRAPHRUN_ON_GPU float Interpret(const ElementwiseProgram::Instruction& instruction,
                                const float* values, float input) {
#define GRAPHRUN_UNARY_CASE(Name) \
  case Opcode::k##Name:           \
    return formula::Name()(values[instruction.x]);
#define GRAPHRUN_BINARY_CASE(Name) \
  case Opcode::k##Name:            \
    return formula::Name()(values[instruction.x], values[instruction.y]);
  switch (instruction.opcode) {
    GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_UNARY_CASE)
    GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_BINARY_CASE)
    case Opcode::kGelu:
      return 0.5F * values[instruction.x] * formula::Erfc()(values[instruction.x] * -kSqrtOfHalf);
    case Opcode::kHardSwish:
      return values[instruction.x] * (formula::Relu6()(values[instruction.x] + 3) / 6);
    case Opcode::kTanhGelu: {
      const float x = values[instruction.x];
      return x * formula::Sigmoid()(2 * x * (kTanhGeluLinear + kTanhGeluCubic * x * x));
    }
    case Opcode::kSwish:
      return values[instruction.x] * formula::Sigmoid()(values[instruction.x]);
    case Opcode::kLeakyRelu:
      return formula::LeakyRelu{values[instruction.y]}(values[instruction.x]);
    case Opcode::kLiteral:
      return instruction.literal;
    default:  // An activation has no reductions, and one output.
      return input;
  }
#undef GRAPHRUN_UNARY_CASE
#undef GRAPHRUN_BINARY_CASE
}

GRAPHRUN_ON_GPU float Activate(const Epilogue::Activation& activation, float input) {
  float values[kMaxActivationInstructions];
  float result = input;
  for (int i = 0; i < activation.count; ++i) {
    result = values[i] = Interpret(activation.instructions[i], values, input);
  }
  return result;
}

Tensor UploadFloats(const AttrValue& list, Gpu* gpu) {
  const absl::Span<const float> values = list.floats();
  return OrThrow(
      CopiedTo(gpu, Tensor::Borrow(DT_FLOAT, {std::ssize(values)}, values.data(), nullptr)));
}

bool AllEqual(const AttrValue& list, float value) {
  return std::ranges::count(list.floats(), value) == std::ssize(list.floats());
}

}  // namespace

Epilogue::Epilogue(const AttrMap& attrs, Gpu* gpu)
    : scale_(UploadFloats(attrs.at("scale"), gpu)), bias_(UploadFloats(attrs.at("bias"), gpu)) {
  const ElementwiseProgram program = ElementwiseProgram::FromAttrs(attrs);
  for (const ElementwiseProgram::Instruction& instruction : program.instructions) {
    activation_.instructions[activation_.count++] = instruction;
  }
  changes_values_ =
      activation_.count > 0 || !AllEqual(attrs.at("scale"), 1) || !AllEqual(attrs.at("bias"), 0);
}

void Epilogue::Apply(OpKernelContext* context, const Tensor* addend, Tensor* output) const {
  if (!changes_values_ && addend == nullptr) return;
  const float* const terms = addend != nullptr ? Elements<const float>(*addend) : nullptr;
  const float* const scale = Elements<const float>(scale_);
  const float* const bias = Elements<const float>(bias_);
  float* const out = Elements<float>(*output);
  const int64_t channels = scale_.NumElements();
  const Activation activation = activation_;
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t channel = i % channels;
    const float value = out[i] * scale[channel] + bias[channel];
    out[i] = Activate(activation, terms != nullptr ? value + terms[i] : value);
  });
}

}  // namespace graphrun::gpu
