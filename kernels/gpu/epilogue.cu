#include "kernels/gpu/epilogue.h"

#include <algorithm>

#include "runtime/core/memory_space.h"

namespace graphrun::gpu {
namespace {

// To keep a value in every slot takes as many steps, and half as many again to read them.
static_assert(kMaxActivationInstructions < QuadProgram::kMaxSlots * 3 / 2);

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
    : scale_(UploadFloats(attrs.at("scale"), gpu)),
      bias_(UploadFloats(attrs.at("bias"), gpu)),
      activation_(QuadProgram::From(ElementwiseProgram::FromAttrs(attrs)).value()),
      only_adds_(activation_.size() == 0 && AllEqual(attrs.at("scale"), 1)),
      changes_values_(!only_adds_ || !AllEqual(attrs.at("bias"), 0)) {}

Epilogue::Finisher Epilogue::FinisherFor(const Tensor* addend, Tensor* output) const {
  return {.channels = scale_.NumElements(),
          .scale = Elements<const float>(scale_),
          .bias = Elements<const float>(bias_),
          .addend = addend != nullptr ? Elements<const float>(*addend) : nullptr,
          .output = Elements<float>(*output),
          .activation = activation_};
}

void Epilogue::Apply(Backend& gpu, const Tensor* addend, Tensor* output) const {
  if (output->NumElements() == 0 || (!changes_values_ && addend == nullptr)) return;
  const Finisher finisher = FinisherFor(addend, output);
  const int64_t channels = finisher.channels;
  LaunchQuads(gpu, output->NumElements() / channels, channels,
              [=] GRAPHRUN_ON_GPU(int64_t row, int64_t channel) {
                const float* const sums = finisher.output + row * channels + channel;
                finisher.Finish(Quad::Load(sums, channels - channel), row, channel);
              });
}

void Epilogue::ApplyToProduct(Backend& gpu, const Tensor& rows, const Weights& weights,
                              const Tensor* addend, Tensor* output) const {
  const int channels = LibraryInt(scale_.NumElements());
  const int depth = LibraryInt(weights.values.NumElements() / channels);
  Gemm gemm{.dtype = DT_FLOAT,
            .m = channels,
            .n = LibraryInt(output->NumElements() / channels),
            .k = depth,
            .count = 1,
            .a = {Words<const void>(weights.values), weights.is_transposed,
                  weights.is_transposed ? depth : channels, 0},
            .b = {Words<const void>(rows), false, depth, 0},
            .c = Elements<float>(*output),
            .c_leading = channels,
            .c_stride = output->NumElements(),
            .has_bfloat16_operands = weights.values.dtype() == DT_BFLOAT16,
            .may_use_tf32 = weights.may_use_tf32};
  if (only_adds_ && changes_values_) gemm.bias = Elements<const float>(bias_);
  if (only_adds_ && addend != nullptr) gemm.addend = Elements<const float>(*addend);
  OrThrow(gpu.Multiply(gemm));
  if (!only_adds_) Apply(gpu, addend, output);
}

}  // namespace graphrun::gpu
