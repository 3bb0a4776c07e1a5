// The CPU kernels of pooling.
#include "kernels/nn/pool_ops.h"

#include <algorithm>
#include <limits>

#include "kernels/cpu/float_pooling.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/via_float.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/strict_maximum.h"

namespace graphrun {
namespace {

using MaxPoolTypes = TypeList<float, double, int8, int16, int32, int64, uint8, uint16, qint8>;

template <PoolKind kKind>
void Pool(const WindowShape& shape, const float* input, float* output) {
  PoolFloats(kKind, shape, input, output);
}

template <PoolKind kKind, typename T>
void Pool(const WindowShape& shape, const T* input, T* output) {
  const int64_t channels = shape.in_channels;
  ParallelFor(OutputPixels(shape), WorkPerPixel(shape), [&](int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      T* const out = output + pixel * channels;
      std::fill_n(out, channels, kKind == PoolKind::kMax ? std::numeric_limits<T>::lowest() : T());
      const Window window(shape, pixel);
      window.ForEachTap([&](int64_t input_pixel, int64_t /*tap*/) {
        const T* const in = input + input_pixel * channels;
        ForEachIndex<true>(channels, [=](int64_t c) {
          const T so_far = out[c];
          const T next = in[c];
          out[c] = kKind == PoolKind::kMax ? (so_far < next ? next : so_far) : so_far + next;
        });
      });
      if constexpr (kKind == PoolKind::kAverage) {
        ForEachIndex<true>(
            channels, [out, size = static_cast<T>(window.size())](int64_t c) { out[c] /= size; });
      }
    }
  });
}

// A window across channels is one across the columns of an image with a single channel.
WindowShape ChannelsAsColumns(const WindowShape& shape) {
  const int64_t taps = shape.in_channels / shape.out_channels;
  WindowShape result;
  result.batch = OutputPixels(shape);
  result.axes[1] = {shape.in_channels, shape.out_channels, taps, /*stride=*/taps};
  return result;
}

template <PoolKind kKind, typename Types>
void PoolTensor([[maybe_unused]] OpKernelContext* context, const WindowShape& shape,
                const Tensor& input, Tensor* output) {
  if (output->NumElements() == 0) return;
  const bool across_channels = shape.out_channels != shape.in_channels;
  DispatchType<Types>(input.dtype(), [&]<typename T>() {
    using Number = std::conditional_t<std::is_same_v<T, qint8>, int8, T>;
    auto* const out = static_cast<Number*>(output->data());
    // Every window lies in the explicit padding of a MaxPool, and may span any number of rows.
    if (input.NumElements() == 0) {
      std::fill_n(out, output->NumElements(), std::numeric_limits<Number>::lowest());
      return;
    }
    const WindowShape windows = across_channels ? ChannelsAsColumns(shape) : shape;
    if constexpr (kKind == PoolKind::kMax && std::is_same_v<T, float>) {
      if (HasStrictMaximum(context->op_kernel().node())) {
        return PoolFloats(PoolKind::kStrictMax, windows, input.data<float>(), out);
      }
    }
    Pool<kKind>(windows, static_cast<const Number*>(input.data()), out);
  });
}

using MaxPoolKernel = PoolOp</*kIsMax=*/true, PoolTensor<PoolKind::kMax, MaxPoolTypes>>;
using AvgPoolKernel = PoolOp</*kIsMax=*/false, PoolTensor<PoolKind::kAverage, FloatTypes>>;

REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPool", MaxPoolTypes, MaxPoolKernel);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolV2", MaxPoolTypes, MaxPoolKernel);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPool3D", TypeList<float>, MaxPoolKernel);
REGISTER_CPU_KERNEL_WITH_FLOAT16("AvgPool", FloatTypes, AvgPoolKernel);
REGISTER_CPU_KERNEL_WITH_FLOAT16("AvgPool3D", FloatTypes, AvgPoolKernel);

}  // namespace
}  // namespace graphrun
