#include "kernels/gpu/epilogue.h"

#include <algorithm>

#include "kernels/gpu/opcodes.h"
#include "runtime/core/memory_space.h"

namespace graphrun::gpu {
namespace {

GRAPHRUN_ON_GPU float Activate(const Epilogue::Activation& activation, float input) {
  float values[kMaxActivationInstructions];
  float result = input;
  for (int i = 0; i < activation.count; ++i) {
    const ElementwiseProgram::Instruction& instruction = activation.instructions[i];
    result = values[i] =
        instruction.opcode == Opcode::kInput ? input : Evaluate(instruction, values);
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
  only_adds_ = activation_.count == 0 && AllEqual(attrs.at("scale"), 1);
  changes_values_ = !only_adds_ || !AllEqual(attrs.at("bias"), 0);
}

bool Epilogue::JoinProduct(const Tensor* addend, Gemm* gemm) const {
  if (!only_adds_) return false;
  if (changes_values_) gemm->bias = Elements<const float>(bias_);
  if (addend != nullptr) gemm->addend = Elements<const float>(*addend);
  return true;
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
