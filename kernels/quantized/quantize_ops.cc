// Conversions from floats to quantised codes, back, and from one range of codes to another.
#include <cmath>
#include <limits>

#include "absl/algorithm/container.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/formulas/clip.h"
#include "kernels/function_kernel.h"
#include "kernels/quantized/quantized_range.h"
#include "kernels/scalars.h"
#include "ops/quantized/quantization_shapes.h"

namespace graphrun {
namespace {

enum class Mode { kMinCombined, kMinFirst, kScaled };

// What the attrs of QuantizeV2 and Dequantize, and the shapes of their inputs, have in common.
struct Conversion {
  static StatusOr<Conversion> Of(OpKernelContext* context) {
    const Tensor& values = context->input(0);
    const int64_t axis = AttrOf(*context, "axis").i();
    Conversion conversion;
    TF_ASSIGN_OR_RETURN(
        conversion.range_shape,
        RangeShape(values.shape(), axis, context->input(1).shape(), context->input(2).shape()));
    conversion.run =
        axis == kNoChannelAxis ? values.NumElements() : StrideOf(values, static_cast<int>(axis));
    const std::string& mode = AttrOf(*context, "mode").s();
    if (mode == "MIN_FIRST") conversion.mode = Mode::kMinFirst;
    if (mode == "SCALED") conversion.mode = Mode::kScaled;
    conversion.codes = Codes::Of(AttrOf(*context, "T").type());
    if (conversion.mode == Mode::kScaled && AttrOf(*context, "narrow_range").b())
      conversion.unused_codes = 1;
    return conversion;
  }

  // Has `channels[c]` convert the elements of channel c.
  template <typename Channel, typename From, typename To>
  void Map(const std::vector<Channel>& channels, absl::Span<const From> from, To* to) const {
    for (int64_t first = 0; first < std::ssize(from); first += run) {
      channels[first / run % channels.size()].Apply(from.data() + first, to + first, run);
    }
  }

  float lowest() const { return static_cast<float>(codes.lowest + unused_codes); }
  float highest() const { return static_cast<float>(codes.highest); }

  Mode mode = Mode::kMinCombined;
  Codes codes;
  int unused_codes = 0;  // At the low end.
  SymbolicShape range_shape;
  int64_t run = 0;  // So many consecutive elements are in one channel.
};

class Quantizer {
 public:
  // The range is widened to hold zero, and to a least width that is relative to its limits.
  Quantizer(const Conversion& conversion, float min, float max, float least_width,
            bool ties_to_even)
      : mode_(conversion.mode),
        codes_(conversion.codes),
        ties_to_even_(ties_to_even),
        min_(std::min(0.0F, min)),
        max_(std::max(
            {0.0F, max, min_ + std::max({1.0F, std::abs(min), std::abs(max)}) * least_width})) {
    if (mode_ == Mode::kScaled) {
      scale_ =
          std::min(ScaleToFit(min_, conversion.lowest()), ScaleToFit(max_, conversion.highest()));
      min_ = conversion.lowest() / scale_;
      max_ = conversion.highest() / scale_;
      return;
    }
    if (min_ != max_)
      scale_ = static_cast<float>(static_cast<double>(codes_.steps()) / (max_ - min_));
    offset_ = conversion.lowest();
    if (mode_ == Mode::kMinFirst) offset_ -= std::round(min_ * scale_);
  }

  void Apply(const float* values, int32* codes, int64_t count) const {
    const auto map = [&](auto whole_code) {
      const auto code = [whole_code, lowest = static_cast<double>(codes_.lowest),
                         highest = static_cast<double>(codes_.highest)](float value) {
        const double whole = whole_code(value);
        const double raised = whole > lowest ? whole : lowest;  // Also from NaN.
        return static_cast<int32>(raised < highest ? raised : highest);
      };
      MapWide(count, code, codes, Operand<float>{values});
    };
    if (mode_ == Mode::kMinFirst) {
      map([*this](float value) {
        constexpr float kLargestInt32 = 2147483520.0F;
        const float whole = RoundAway(value * scale_) + offset_;
        return kLargestInt32 < whole ? kLargestInt32 : whole;
      });
    } else if (mode_ == Mode::kScaled && ties_to_even_) {
      map([*this](float value) { return std::nearbyint(Clamped(value) * scale_); });
    } else if (mode_ == Mode::kScaled) {
      map([*this](float value) { return RoundAway(Clamped(value) * scale_); });
    } else if (codes_.lowest < 0) {
      map([*this](float value) { return RoundAway((Clamped(value) - min_) * scale_ + offset_); });
    } else {
      map([*this](float value) { return std::trunc((Clamped(value) - min_) * scale_ + 0.5F); });
    }
  }

  // The range that the codes really span.
  float min() const { return min_; }
  float max() const { return max_; }

 private:
  // It is std::round, which compilers do not vectorise.
  static float RoundAway(float value) {
    constexpr float kBelowHalf = 0x1.fffffep-2F;
    return std::trunc(value + std::copysign(kBelowHalf, value));
  }

  float Clamped(float value) const { return formula::Clip()(value, min_, max_); }

  static float ScaleToFit(float limit, float code) {
    return code * limit > 0 ? code / limit : std::numeric_limits<float>::max();
  }

  Mode mode_;
  Codes codes_;
  bool ties_to_even_;
  float min_;
  float max_;
  float scale_ = 0;
  float offset_ = 0;
};

Status Quantize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Conversion conversion, Conversion::Of(context));
  const bool ties_to_even = AttrOf(*context, "round_mode").s() == "HALF_TO_EVEN";
  if (ties_to_even && conversion.mode != Mode::kScaled) {
    return errors::InvalidArgument("round_mode HALF_TO_EVEN needs mode SCALED");
  }
  const float least_width = AttrOf(*context, "ensure_minimum_range").f();
  TF_ASSIGN_OR_RETURN(Tensor * minima, NewOutput(context, 1, conversion.range_shape));
  TF_ASSIGN_OR_RETURN(Tensor * maxima, NewOutput(context, 2, conversion.range_shape));
  std::vector<Quantizer> channels;
  for (int64_t c = 0; c < minima->NumElements(); ++c) {
    const float min = context->input(1).data<float>()[c];
    const float max = context->input(2).data<float>()[c];
    if (max < min) return errors::InvalidArgument("max_range ", max, " is below min_range ", min);
    channels.emplace_back(conversion, min, max, least_width, ties_to_even);
    minima->data<float>()[c] = channels.back().min();
    maxima->data<float>()[c] = channels.back().max();
  }
  Tensor codes;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT32, context->input(0).shape(), &codes));
  conversion.Map(channels, context->input(0).values<float>(), codes.data<int32>());
  return SetConvertedOutput(context, 0, codes);
}

class Dequantizer {
 public:
  Dequantizer(const Conversion& conversion, float min, float max) {
    const float lowest = conversion.lowest();
    if (conversion.mode == Mode::kScaled) {
      step_ = max / conversion.highest();
      if (conversion.codes.lowest < 0) step_ = std::max(min / lowest, step_);
    } else if (conversion.mode == Mode::kMinCombined) {
      step_ = (max - min) / (conversion.highest() - lowest);
      code_offset_ = -lowest;
      value_offset_ = min;
    } else {
      step_ = static_cast<float>((max - min) / static_cast<double>(conversion.codes.steps()));
      value_offset_ = (min == max ? min : std::round(min / step_) * step_) - lowest * step_;
    }
  }

  void Apply(const int32* codes, float* values, int64_t count) const {
    const auto value = [*this](int32 code) {
      return (static_cast<float>(code) + code_offset_) * step_ + value_offset_;
    };
    MapWide(count, value, values, Operand<int32>{codes});
  }

 private:
  float code_offset_ = 0;
  float step_ = 0;
  float value_offset_ = 0;
};

Status Dequantize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Conversion conversion, Conversion::Of(context));
  std::vector<Dequantizer> channels;
  for (int64_t c = 0; c < context->input(1).NumElements(); ++c) {
    channels.emplace_back(conversion, context->input(1).data<float>()[c],
                          context->input(2).data<float>()[c]);
  }
  TF_ASSIGN_OR_RETURN(const Tensor codes, ConvertedTo(context, context->input(0), DT_INT32));
  Tensor values;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, codes.shape(), &values));
  conversion.Map(channels, codes.values<int32>(), values.data<float>());
  return SetConvertedOutput(context, 0, values);
}

// From qint32 to quint8, in fixed point with 16 bits after the point.
class Requantizer {
 public:
  Requantizer(const QuantizedRange& from, const QuantizedRange& to) {
    const float width = to.max - to.min;
    if (width == 0) return;
    const float middle = (from.min + from.max) / 2;
    scale_ = ToInteger(255.0 * kOne * (from.max - from.min) / width);
    offset_ = ToInteger(middle * static_cast<float>(255.0 / width) * kOne) -
              ToInteger(std::round(kOne * (to.min * 255.0) / width)) + kOne / 2;
  }

  quint8 operator()(qint32 code) const {
    // The product of the code and the scale, over 2^32, in two parts so that neither overflows.
    const int64_t scaled = code.value * (scale_ >> 32) + (code.value * (scale_ & 0xFFFFFFFF) >> 32);
    return static_cast<uint8>(std::clamp<int64_t>((scaled + offset_) >> kFractionBits, 0, 255));
  }

 private:
  static constexpr int kFractionBits = 16;
  static constexpr int kOne = 1 << kFractionBits;

  // Saturates where three such numbers still have a sum.
  static int64_t ToInteger(double number) {
    constexpr double kLimit = 0x1p61;
    return static_cast<int64_t>(std::fmin(std::fmax(number, -kLimit), kLimit));
  }

  int64_t scale_ = 0;
  int64_t offset_ = 0;
};

Status Requantize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const QuantizedRange from, QuantizedRange::Read(context, 1, DT_QINT32));
  TF_ASSIGN_OR_RETURN(const QuantizedRange to,
                      QuantizedRange::Read(context, 3, context->expected_output_dtype(0)));
  const bool is_valid = to.min <= 0 && to.min <= to.max;
  if (!is_valid) {
    return errors::InvalidArgument("the requested range must rise from 0 or less, not from ",
                                   to.min, " to ", to.max);
  }
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, context->input(0).shape()));
  const absl::Span<const qint32> codes = context->input(0).values<qint32>();
  if (output->dtype() == DT_QUINT8) {
    absl::c_transform(codes, output->data<quint8>(), Requantizer(from, to));
  } else {
    absl::c_transform(codes, output->data<qint8>(), [&](qint32 code) {
      return static_cast<int8>(to.codes.Clamp(to.CodeOf(from.ValueOf(code.value))));
    });
  }
  return to.Write(context);
}

// The range that the codes use, with a minimum of at most zero.
QuantizedRange UsedRange(const Tensor& codes, const QuantizedRange& range) {
  int32 least = std::numeric_limits<int32>::max();
  int32 greatest = std::numeric_limits<int32>::min();
  for (const qint32 code : codes.values<qint32>()) {
    least = std::min(least, code.value);
    greatest = std::max(greatest, code.value);
  }
  return {range.codes, std::min(0.0F, range.ValueOf(least)), range.ValueOf(greatest)};
}

Status RequantizationRange(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const QuantizedRange range, QuantizedRange::Read(context, 1, DT_QINT32));
  return UsedRange(context->input(0), range).Write(context);
}

Status RequantizeToUsedRange(OpKernelContext* context) {
  const Tensor& codes = context->input(0);
  TF_ASSIGN_OR_RETURN(const QuantizedRange from, QuantizedRange::Read(context, 1, DT_QINT32));
  const QuantizedRange to = UsedRange(codes, from);
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, codes.shape()));
  absl::c_transform(codes.values<qint32>(), output->data<quint8>(), Requantizer(from, to));
  return to.Write(context);
}

REGISTER_CPU_FUNCTION(Quantize, "QuantizeV2");
REGISTER_CPU_FUNCTION(Dequantize, "Dequantize");
REGISTER_KERNEL_BUILDER(Name("Requantize")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<qint32>("Tinput")
                            .TypeConstraint("out_type", {DT_QUINT8, DT_QINT8}),
                        FunctionKernel<Requantize>);
REGISTER_KERNEL_BUILDER(
    Name("RequantizationRange").Device(DEVICE_CPU).TypeConstraint<qint32>("Tinput"),
    FunctionKernel<RequantizationRange>);
REGISTER_KERNEL_BUILDER(Name("QuantizeDownAndShrinkRange")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<qint32>("Tinput")
                            .TypeConstraint<quint8>("out_type"),
                        FunctionKernel<RequantizeToUsedRange>);

}  // namespace
}  // namespace graphrun
