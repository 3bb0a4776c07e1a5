#include "kernels/gpu/epilogue.h"

#include <algorithm>

#include "kernels/formulas/activation.h"
#include "kernels/gpu/launch.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/kernel_environment.h"

namespace graphrun::gpu {
namespace {

GRAPHRUN_ON_GPU float Activate(Activation activation, float x) {
  switch (activation.kind) {
    case Activation::Kind::kRelu:
      return formula::Relu()(x);
    case Activation::Kind::kRelu6:
      return formula::Relu6()(x);
    case Activation::Kind::kLeakyRelu:
      return formula::LeakyRelu{activation.alpha}(x);
    case Activation::Kind::kElu:
      return formula::Elu()(x);
    case Activation::Kind::kTanh:
      return formula::Tanh()(x);
    case Activation::Kind::kSigmoid:
      return formula::Sigmoid()(x);
    case Activation::Kind::kSwish:
      return x * formula::Sigmoid()(x);
    case Activation::Kind::kNone:
      break;
  }
  return x;
}

Tensor UploadFloats(const OpKernelConstruction& context, std::string_view attr) {
  const absl::Span<const float> values = context.attrs().at(attr).floats();
  return OrThrow(CopiedTo(EnvironmentOf(&context).gpu,
                          Tensor::Borrow(DT_FLOAT, {std::ssize(values)}, values.data(), nullptr)));
}

bool AllEqual(const AttrValue& list, float value) {
  return std::ranges::count(list.floats(), value) == std::ssize(list.floats());
}

}  // namespace

Epilogue::Epilogue(const OpKernelConstruction& context)
    : scale_(UploadFloats(context, "scale")),
      bias_(UploadFloats(context, "bias")),
      activation_(
          Activation::Named(context.attrs().at("activation").s(), context.attrs().at("alpha").f())),
      changes_values_(context.num_inputs() > 1 || activation_.kind != Activation::Kind::kNone ||
                      !AllEqual(context.attrs().at("scale"), 1) ||
                      !AllEqual(context.attrs().at("bias"), 0)) {}

void Epilogue::Apply(OpKernelContext* context, Tensor* output) const {
  if (!changes_values_) return;
  const bool has_addend = context->num_inputs() > 1;
  if (has_addend && !context->input(1).IsSameSize(*output)) {
    ThrowLogicError(StrCat("the addend is ", context->input(1), ", but the output ", *output));
  }
  const float* const addend = has_addend ? Elements<const float>(context->input(1)) : nullptr;
  const float* const scale = Elements<const float>(scale_);
  const float* const bias = Elements<const float>(bias_);
  float* const out = Elements<float>(*output);
  const int64_t channels = scale_.NumElements();
  const Activation activation = activation_;
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t channel = i % channels;
    const float value = out[i] * scale[channel] + bias[channel];
    out[i] = Activate(activation, addend != nullptr ? value + addend[i] : value);
  });
}

}  // namespace graphrun::gpu
