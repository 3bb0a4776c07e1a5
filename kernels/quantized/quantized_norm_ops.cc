// QuantizedBatchNormWithGlobalNormalization and QuantizedInstanceNorm, on codes of quint8.
#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/function_kernel.h"
#include "kernels/quantized/quantized_range.h"
#include "kernels/scalars.h"
#include "ops/quantized/quantization_shapes.h"

namespace graphrun {
namespace {

// In fixed point with 11 bits after the point. TensorFlow's products overflow for results above
// 512; these do not.
Status QuantizedBatchNorm(OpKernelContext* context) {
  enum Operand { kInput, kMean, kVariance, kOffset, kScale, kOperands };
  const auto codes = [context](int operand) -> const Tensor& {
    return context->input(3 * operand);
  };
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      QuantizedBatchNormShape(codes(kInput).shape(),
                                              {codes(kMean).shape(), codes(kVariance).shape(),
                                               codes(kOffset).shape(), codes(kScale).shape()}));
  std::array<QuantizedRange, kOperands> ranges;
  for (int i = 0; i < kOperands; ++i) {
    TF_ASSIGN_OR_RETURN(ranges[i], QuantizedRange::Read(context, 3 * i + 1, DT_QUINT8));
  }
  constexpr float kLimit = 1 << 20;
  const QuantizedRange range = {Codes::Of(DT_QINT32), -kLimit, kLimit};
  const auto fixed = [&range](float x) -> int64_t { return range.codes.Clamp(range.CodeOf(x)); };
  const int64_t one = fixed(1);
  std::array<int64_t, 256> fixed_inputs;
  for (int code = 0; code < 256; ++code) fixed_inputs[code] = fixed(ranges[kInput].ValueOf(code));

  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const absl::Span<const quint8> in = codes(kInput).values<quint8>();
  qint32* const out = output->data<qint32>();
  const float epsilon = AttrOf(*context, "variance_epsilon").f();
  const bool is_scaled = AttrOf(*context, "scale_after_normalization").b();
  for (int64_t channel = 0; channel < shape[3]; ++channel) {
    const auto value = [&](int operand) {
      return ranges[operand].ValueOf(codes(operand).data<quint8>()[channel].value);
    };
    const float gain = 1 / std::sqrt(value(kVariance) + epsilon) * (is_scaled ? value(kScale) : 1);
    const int64_t factor = fixed(gain);
    const int64_t shift = fixed(value(kOffset) - value(kMean) * gain);
    for (int64_t i = channel; i < std::ssize(in); i += shape[3]) {
      const int64_t code = fixed_inputs[in[i].value] * factor / one + shift;
      out[i] = range.codes.Clamp(static_cast<double>(code));
    }
  }
  return range.Write(context);
}

// Gives each channel of each image a mean of 0 and a variance of 1. `images` has elements.
void NormalizeInstances(const Tensor& images, float step, float epsilon, float* normalized) {
  const int64_t channels = images.dim_size(3);
  const int64_t size = StrideOf(images, 0);
  const auto pixels = static_cast<double>(images.dim_size(1) * images.dim_size(2));
  for (int64_t instance = 0; instance < images.dim_size(0) * channels; ++instance) {
    const int64_t start = instance / channels * size + instance % channels;
    const quint8* const in = images.data<quint8>() + start;
    float* const out = normalized + start;
    double sum = 0;
    for (int64_t i = 0; i < size; i += channels) sum += in[i].value;
    const auto mean = static_cast<float>(sum / pixels);
    double squares = 0;
    for (int64_t i = 0; i < size; i += channels) {
      out[i] = step * (static_cast<float>(in[i].value) - mean);
      squares += out[i] * out[i];
    }
    const float gain = 1 / std::sqrt(static_cast<float>(squares / pixels) + epsilon);
    for (int64_t i = 0; i < size; i += channels) out[i] *= gain;
  }
}

StatusOr<QuantizedRange> RangeOfInstances(const OpKernelContext& context,
                                          absl::Span<const float> normalized) {
  QuantizedRange range = {Codes::Of(DT_QUINT8)};
  if (AttrOf(context, "output_range_given").b()) {
    range.min = AttrOf(context, "given_y_min").f();
    range.max = AttrOf(context, "given_y_max").f();
    if (!(range.min < range.max)) {
      return errors::InvalidArgument("given_y_min must be below given_y_max, found ", range.min,
                                     " and ", range.max);
    }
  } else if (!normalized.empty()) {
    range.min = std::ranges::min(normalized);
    range.max = std::ranges::max(normalized);
  }
  const float separation = AttrOf(context, "min_separation").f();
  if (range.max - range.min < separation) range.max = range.min + separation;
  return range;
}

Status QuantizedInstanceNorm(OpKernelContext* context) {
  const Tensor& images = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, SymbolicShape(images.shape()).WithRank("x", 4));
  TF_ASSIGN_OR_RETURN(const QuantizedRange from, QuantizedRange::Read(context, 1, DT_QUINT8));
  if (!(from.min < from.max)) {
    return errors::InvalidArgument("x_min must be below x_max, found ", from.min, " and ",
                                   from.max);
  }
  Tensor normalized;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, images.shape(), &normalized));
  if (images.NumElements() > 0) {
    NormalizeInstances(images, from.Step(), AttrOf(*context, "variance_epsilon").f(),
                       normalized.data<float>());
  }
  TF_ASSIGN_OR_RETURN(const QuantizedRange to,
                      RangeOfInstances(*context, normalized.values<float>()));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  quint8* out = output->data<quint8>();
  const FloatCoder code_of(to);
  for (const float value : normalized.values<float>()) *out++ = static_cast<uint8>(code_of(value));
  return to.Write(context);
}

REGISTER_KERNEL_BUILDER(Name("QuantizedBatchNormWithGlobalNormalization")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<quint8>("Tinput")
                            .TypeConstraint<qint32>("out_type"),
                        FunctionKernel<QuantizedBatchNorm>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedInstanceNorm").Device(DEVICE_CPU).TypeConstraint<quint8>("T"),
    FunctionKernel<QuantizedInstanceNorm>);

}  // namespace
}  // namespace graphrun
