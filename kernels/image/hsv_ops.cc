// Conversions between red, green and blue, and hue, saturation and value, and the adjustments that
// go by way of them.
#include <array>
#include <cmath>

#include "kernels/cpu/for_each_index.h"
#include "kernels/formulas/clip.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/via_float.h"
#include "ops/image/color_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

template <typename T>
using Color = std::array<T, 3>;

// A colour as its hue, in sixths of a turn from red, and its weakest and strongest channel.
template <typename T>
struct HueRange {
  static HueRange Of(Color<T> rgb) {
    const auto [red, green, blue] = rgb;
    const T low = std::min({red, green, blue});
    const T high = std::max({red, green, blue});
    const T range = high - low;
    if (!(range > 0)) return {0, low, high};
    if (red == high) return {(green - blue) / range + (green < blue ? 6 : 0), low, high};
    return {green == high ? (blue - red) / range + 2 : (red - green) / range + 4, low, high};
  }

  T Saturation() const { return high > 0 ? (high - low) / high : 0; }

  Color<T> Rgb() const {
    const auto channel = [this](T share) {
      return low + (high - low) * formula::Clip()(share, T(0), T(1));
    };
    return {channel(std::abs(hue - 3) - 1), channel(2 - std::abs(hue - 2)),
            channel(2 - std::abs(hue - 4))};
  }

  T hue;
  T low;
  T high;
};

// Sets the output to what `map` makes of each pixel of input 0.
template <typename T, typename Map>
Status MapColors(OpKernelContext* context, int min_rank, Map map) {
  TF_RETURN_IF_ERROR(ColorShape(context->input(0).shape(), min_rank).status());
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
  T* const pixels = output->data<T>();
  ParallelFor(output->NumElements() / 3, /*cycles_per_item=*/30, [&](int64_t begin, int64_t end) {
    ForEachIndex<true>(end - begin, [map, first = pixels + 3 * begin](int64_t i) {
      T* const pixel = first + 3 * i;
      const auto [a, b, c] = map(Color<T>{pixel[0], pixel[1], pixel[2]});
      pixel[0] = a;
      pixel[1] = b;
      pixel[2] = c;
    });
  });
  return OkStatus();
}

Status RgbToHsv(OpKernelContext* context) {
  return DispatchType<FloatTypes>(context->input_dtype(0), [context]<typename T>() {
    return MapColors<T>(context, /*min_rank=*/1, [](Color<T> rgb) {
      const auto color = HueRange<T>::Of(rgb);
      return Color<T>{color.hue / 6, color.Saturation(), color.high};
    });
  });
}

Status HsvToRgb(OpKernelContext* context) {
  return DispatchType<FloatTypes>(context->input_dtype(0), [context]<typename T>() {
    return MapColors<T>(context, /*min_rank=*/1, [](Color<T> hsv) {
      const auto [hue, saturation, value] = hsv;
      return HueRange<T>{6 * hue, (1 - saturation) * value, value}.Rgb();
    });
  });
}

Status AdjustHue(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const float turns, ScalarInput<float>(context, 1, "delta"));
  return MapColors<float>(context, /*min_rank=*/3, [turns](Color<float> rgb) {
    auto color = HueRange<float>::Of(rgb);
    color.hue += 6 * turns;
    color.hue -= 6 * std::floor(color.hue / 6);
    return color.Rgb();
  });
}

Status AdjustSaturation(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const float scale, ScalarInput<float>(context, 1, "scale"));
  return MapColors<float>(context, /*min_rank=*/3, [scale](Color<float> rgb) {
    auto color = HueRange<float>::Of(rgb);
    color.low = color.high * (1 - std::clamp(color.Saturation() * scale, 0.0F, 1.0F));
    return color.Rgb();
  });
}

REGISTER_CPU_KERNEL_WITH_FLOAT16("RGBToHSV", FloatTypes, FunctionKernel<RgbToHsv>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("HSVToRGB", FloatTypes, FunctionKernel<HsvToRgb>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("AdjustHue", TypeList<float>, FunctionKernel<AdjustHue>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("AdjustSaturation", TypeList<float>,
                                 FunctionKernel<AdjustSaturation>);

}  // namespace
}  // namespace graphrun
