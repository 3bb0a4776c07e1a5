// QuantizedResizeBilinear. Codes are interpolated in fixed point. As in TensorFlow, they are
// rounded to float first, and quotients are truncated.
#include "kernels/function_kernel.h"
#include "kernels/image/axis_sampler.h"
#include "kernels/quantized/quantized_range.h"
#include "kernels/scalars.h"
#include "kernels/type_dispatch.h"

namespace graphrun {
namespace {

template <typename T>
struct CornerValues {
  T top_left;
  T top_right;
  T bottom_left;
  T bottom_right;
};

float BetweenCorners(const CornerValues<float>& at, float across, float down) {
  const float top = at.top_left + (at.top_right - at.top_left) * across;
  const float bottom = at.bottom_left + (at.bottom_right - at.bottom_left) * across;
  return top + (bottom - top) * down;
}

template <typename Code>
Code BetweenCorners(const CornerValues<Code>& at, float across, float down) {
  constexpr int64_t kOne = int64_t{1} << (sizeof(Code) == 1 ? 7 : 30);
  const auto fixed = [](float fraction) { return static_cast<int64_t>(fraction * kOne); };
  const auto rounded = [](Code code) {
    return static_cast<int64_t>(static_cast<float>(code.value));
  };
  const auto between = [&](Code left, Code right) {
    return rounded(left) * kOne + (rounded(right) - rounded(left)) * fixed(across);
  };
  const int64_t top = between(at.top_left, at.top_right);
  const int64_t bottom = between(at.bottom_left, at.bottom_right);
  const int64_t sum = top + (bottom - top) / kOne * fixed(down);
  using Held = decltype(Code::value);
  return static_cast<Held>(
      std::min<int64_t>((sum + kOne / 2) / kOne, std::numeric_limits<Held>::max()));
}

template <typename T>
void ResizeCodes(const Tensor& input, ResizeAlignment alignment, Tensor* output) {
  const AxisSampler vertical(input, *output, kHeightAxis, alignment);
  const AxisSampler horizontal(input, *output, kWidthAxis, alignment);
  const int64_t channels = input.dim_size(kChannelAxis);
  T* out = output->data<T>();
  for (int64_t image = 0; image < input.dim_size(0); ++image) {
    const T* const pixels = input.data<T>() + image * StrideOf(input, 0);
    for (int64_t y = 0; y < output->dim_size(kHeightAxis); ++y) {
      const Neighbors rows = vertical.Around(y);
      const T* const top = pixels + rows.first * StrideOf(input, kHeightAxis);
      const T* const bottom = pixels + rows.second * StrideOf(input, kHeightAxis);
      for (int64_t x = 0; x < output->dim_size(kWidthAxis); ++x) {
        const Neighbors columns = horizontal.Around(x);
        for (int64_t channel = 0; channel < channels; ++channel) {
          const int64_t left = columns.first * channels + channel;
          const int64_t right = columns.second * channels + channel;
          *out++ =
              BetweenCorners(CornerValues<T>{top[left], top[right], bottom[left], bottom[right]},
                             columns.fraction, rows.fraction);
        }
      }
    }
  }
}

Status QuantizedResizeBilinear(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(const ResizeAlignment alignment,
                      GetResizeAlignment(context->op_kernel().node().attrs));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ResizeShape(input.shape(), context->input(1)));
  TF_ASSIGN_OR_RETURN(const QuantizedRange range, QuantizedRange::Read(context, 2, input.dtype()));
  if (shape.sizes() == input.shape().dim_sizes()) {
    context->set_output(0, input);
    return range.Write(context);
  }
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  DispatchType<TypeList<quint8, qint32, float>>(
      input.dtype(), [&]<typename T>() { ResizeCodes<T>(input, alignment, output); });
  return range.Write(context);
}

REGISTER_CPU_FUNCTION(QuantizedResizeBilinear, "QuantizedResizeBilinear");

}  // namespace
}  // namespace graphrun
