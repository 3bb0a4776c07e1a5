// Rounds floats to evenly spaced levels, of which one is zero. The gradient passes straight through
// the rounding, and goes to the range's limits where they clamp.
#include <cmath>

#include "absl/algorithm/container.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/formulas/clip.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "ops/quantized/quantization_shapes.h"

namespace graphrun {
namespace {

enum class RangeSource { kAttrs, kScalars, kChannels };

class Levels {
 public:
  // The range is shifted so that zero falls on a level.
  Levels(float min, float max, float first_level, float last_level)
      : is_unset_(min == 0 && max == 0),
        step_((max - min) / (last_level - first_level)),
        inverse_step_((last_level - first_level) / (max - min)) {
    const float zero_level =
        std::round(std::clamp(first_level - min / step_, first_level, last_level));
    min_ = (first_level - zero_level) * step_;
    max_ = (last_level - zero_level) * step_;
    levels_below_zero_ = std::floor(-min_ * inverse_step_ + 0.5F);
  }

  // TensorFlow divides by the step in one op and multiplies by its inverse in the others, which
  // can move a tie.
  float Round(float value, bool divides) const {
    const float shifted = formula::Clip()(value, min_, max_) - min_;
    const float level = divides ? shifted / step_ : shifted * inverse_step_;
    const float rounded = std::floor(level - levels_below_zero_ + 0.5F) * step_;
    return is_unset_ != 0 ? 0 : rounded;
  }

  // An unset range has NaN for its limits, so nothing is below or above it.
  bool IsInside(float value) const { return is_unset_ || (value >= min_ && value <= max_); }
  bool IsBelow(float value) const { return value < min_; }
  bool IsAbove(float value) const { return value > max_; }

 private:
  int is_unset_;  // Training starts with the range [0, 0]. A bool would not be vectorised.
  float step_;
  float inverse_step_;
  float min_;
  float max_;
  float levels_below_zero_;
};

// Those of each channel of the input `values_index`, which any range inputs follow.
StatusOr<std::vector<Levels>> ReadLevels(OpKernelContext* context, RangeSource source,
                                         int values_index) {
  const int64_t bits = AttrOf(*context, "num_bits").i();
  if (bits < 2 || bits > 16)
    return errors::InvalidArgument("num_bits must be in [2, 16], not ", bits);
  const float first = AttrOf(*context, "narrow_range").b() ? 1 : 0;
  const auto last = static_cast<float>((1 << bits) - 1);
  std::vector<Levels> channels;
  if (source == RangeSource::kAttrs) {
    const float min = AttrOf(*context, "min").f();
    const float max = AttrOf(*context, "max").f();
    if (min >= max) return errors::InvalidArgument("min ", min, " must be below max ", max);
    channels.emplace_back(min, max, first, last);
    return channels;
  }
  const Tensor& min = context->input(values_index + 1);
  const Tensor& max = context->input(values_index + 2);
  TF_RETURN_IF_ERROR(FakeRangeShape(context->input(values_index).shape(),
                                    source == RangeSource::kChannels, min.shape(), max.shape())
                         .status());
  for (int64_t c = 0; c < min.NumElements(); ++c) {
    channels.emplace_back(min.data<float>()[c], max.data<float>()[c], first, last);
  }
  return channels;
}

template <RangeSource kSource>
Status FakeQuantize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::vector<Levels> channels, ReadLevels(context, kSource, 0));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
  float* const values = output->data<float>();
  if constexpr (kSource == RangeSource::kChannels) {
    for (int64_t row = 0; row < output->NumElements(); row += std::ssize(channels)) {
      for (int64_t c = 0; c < std::ssize(channels); ++c) {
        values[row + c] = channels[c].Round(values[row + c], /*divides=*/false);
      }
    }
  } else {
    const auto round = [levels = channels[0]](float value) {
      return levels.Round(value, /*divides=*/kSource == RangeSource::kScalars);
    };
    MapWide(output->NumElements(), round, values, Operand<float>{values});
  }
  return OkStatus();
}

template <RangeSource kSource>
Status FakeQuantizeGradient(OpKernelContext* context) {
  const Tensor& inputs = context->input(1);
  TF_RETURN_IF_ERROR(
      SymbolicShape(context->input(0).shape()).Expect("gradients", inputs.shape().dim_sizes()));
  TF_ASSIGN_OR_RETURN(const std::vector<Levels> channels, ReadLevels(context, kSource, 1));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
  std::vector<double> below(channels.size());
  std::vector<double> above(channels.size());
  for (int64_t i = 0; i < inputs.NumElements(); ++i) {
    const size_t c = i % channels.size();
    const float value = inputs.data<float>()[i];
    float& gradient = output->data<float>()[i];
    if (channels[c].IsBelow(value)) below[c] += gradient;
    if (channels[c].IsAbove(value)) above[c] += gradient;
    if (!channels[c].IsInside(value)) gradient *= 0;
  }
  if (kSource == RangeSource::kAttrs) return OkStatus();
  const Dims shape = kSource == RangeSource::kChannels ? Dims{std::ssize(channels)} : Dims{};
  TF_ASSIGN_OR_RETURN(Tensor * min_gradient, NewOutput(context, 1, shape));
  TF_ASSIGN_OR_RETURN(Tensor * max_gradient, NewOutput(context, 2, shape));
  absl::c_copy(below, min_gradient->data<float>());
  absl::c_copy(above, max_gradient->data<float>());
  return OkStatus();
}

REGISTER_CPU_FUNCTION(FakeQuantize<RangeSource::kAttrs>, "FakeQuantWithMinMaxArgs");
REGISTER_CPU_FUNCTION(FakeQuantize<RangeSource::kScalars>, "FakeQuantWithMinMaxVars");
REGISTER_CPU_FUNCTION(FakeQuantize<RangeSource::kChannels>, "FakeQuantWithMinMaxVarsPerChannel");
REGISTER_CPU_FUNCTION(FakeQuantizeGradient<RangeSource::kAttrs>, "FakeQuantWithMinMaxArgsGradient");
REGISTER_CPU_FUNCTION(FakeQuantizeGradient<RangeSource::kScalars>,
                      "FakeQuantWithMinMaxVarsGradient");
REGISTER_CPU_FUNCTION(FakeQuantizeGradient<RangeSource::kChannels>,
                      "FakeQuantWithMinMaxVarsPerChannelGradient");

}  // namespace
}  // namespace graphrun
