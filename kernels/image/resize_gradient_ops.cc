// The gradients of resizing. Each pixel's gradient is added to the pixels that it was read from.
#include "kernels/cpu/for_each_index.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/image/axis_sampler.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

enum class Method { kNearest, kBilinear };

// `sums` holds zeros. Both tensors have elements.
template <typename T, typename Sum>
void AddToSources(Method method, ResizeAlignment alignment, const Tensor& grads, Tensor* sums) {
  const AxisSampler vertical(*sums, grads, kHeightAxis, alignment);
  const AxisSampler horizontal(*sums, grads, kWidthAxis, alignment);
  const int64_t channels = grads.dim_size(kChannelAxis);
  const auto add_image = [&](const T* from, Sum* image) {
    const auto add = [&](int64_t y, int64_t x, T down, T across) {
      Sum* const to = image + (y * sums->dim_size(kWidthAxis) + x) * channels;
      ForEachIndex<true>(channels, [=](int64_t c) { to[c] += from[c] * down * across; });
    };
    for (int64_t row = 0; row < grads.dim_size(kHeightAxis); ++row) {
      const Neighbors y = vertical.Around(row);
      for (int64_t column = 0; column < grads.dim_size(kWidthAxis); ++column, from += channels) {
        if (method == Method::kNearest) {
          add(vertical.Nearest(row), horizontal.Nearest(column), 1, 1);
          continue;
        }
        const Neighbors x = horizontal.Around(column);
        add(y.first, x.first, 1 - y.fraction, 1 - x.fraction);
        add(y.first, x.second, 1 - y.fraction, x.fraction);
        add(y.second, x.first, y.fraction, 1 - x.fraction);
        add(y.second, x.second, y.fraction, x.fraction);
      }
    }
  };
  const int64_t size = StrideOf(grads, 0);
  ParallelFor(grads.dim_size(0), 4 * static_cast<double>(size), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      add_image(grads.data<T>() + i * size, sums->data<Sum>() + i * StrideOf(*sums, 0));
  });
}

template <Method kMethod>
Status ResizeGradient(OpKernelContext* context) {
  const Tensor& given = context->input(0);
  TF_ASSIGN_OR_RETURN(const ResizeAlignment alignment,
                      GetResizeAlignment(context->op_kernel().node().attrs));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      kMethod == Method::kNearest
                          ? ResizeShape(given.shape(), context->input(1))
                          : ResizeGradientShape(given.shape(), context->input(1).shape()));
  TF_ASSIGN_OR_RETURN(const Tensor* zeros, NewFilledOutput(context, 0, shape));
  if (zeros->NumElements() == 0 || given.NumElements() == 0) return OkStatus();
  const auto widened = [context](const Tensor& tensor) {
    const bool is_wide = tensor.dtype() == DT_DOUBLE || !DataTypeIsFloating(tensor.dtype());
    return ConvertedTo(context, tensor, is_wide ? DT_DOUBLE : DT_FLOAT);
  };
  TF_ASSIGN_OR_RETURN(const Tensor grads, widened(given));
  TF_ASSIGN_OR_RETURN(Tensor sums, widened(*zeros));
  if (grads.dtype() == DT_DOUBLE) {
    AddToSources<double, double>(kMethod, alignment, grads, &sums);
  } else if (sums.dtype() == DT_DOUBLE) {
    AddToSources<float, double>(kMethod, alignment, grads, &sums);
  } else {
    AddToSources<float, float>(kMethod, alignment, grads, &sums);
  }
  return SetConvertedOutput(context, 0, sums);
}

REGISTER_CPU_FUNCTION(ResizeGradient<Method::kBilinear>, "ResizeBilinearGrad");
REGISTER_CPU_FUNCTION(ResizeGradient<Method::kNearest>, "ResizeNearestNeighborGrad");

}  // namespace
}  // namespace graphrun
