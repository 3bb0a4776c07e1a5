// Morphological dilation, which is the largest sum of a pixel and a weight in each window, and its
// gradients, which go to the first such pair.
#include <limits>

#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/formulas/binary.h"
#include "kernels/nn/window_op.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// For one channel of one window. The positions are negative if the window lies in the padding.
template <typename T>
struct LargestSum {
  T sum = std::numeric_limits<T>::lowest();
  int64_t in_input = -1;
  int64_t in_filter = -1;
};

// `largest` has an entry for each channel.
template <typename T>
[[gnu::noinline]] void FindLargestSums(const Window& window, const T* input, const T* filter,
                                       absl::Span<LargestSum<T>> largest) {
  std::ranges::fill(largest, LargestSum<T>());
  const int64_t channels = std::ssize(largest);
  window.ForEachTap([&](int64_t pixel, int64_t tap) {
    for (int64_t c = 0; c < channels; ++c) {
      const T sum = formula::Add()(input[pixel * channels + c], filter[tap * channels + c]);
      if (sum > largest[c].sum || largest[c].in_input < 0) {
        largest[c] = {std::max(largest[c].sum, sum), pixel * channels + c, tap * channels + c};
      }
    }
  });
}

// The same without the positions, which lets it be vectorised.
template <typename T>
void DilateWindow(const Window& window, const T* input, const T* filter, int64_t channels, T* out) {
  std::fill_n(out, channels, std::numeric_limits<T>::lowest());
  window.ForEachTap([&](int64_t pixel, int64_t tap) {
    ForEachIndex<kIsCommonType<T>>(
        channels, [out, x = input + pixel * channels, w = filter + tap * channels](int64_t c) {
          const T sum = formula::Add()(x[c], w[c]);
          const T so_far = out[c];
          out[c] = so_far < sum ? sum : so_far;
        });
  });
}

class DilationOp final : public WindowOp {
 public:
  explicit DilationOp(OpKernelConstruction* context)
      : WindowOp(context),
        is_gradient_(num_inputs() > 2),
        is_for_filter_(type_string().ends_with("Filter")) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      DilationShape(window(), InputSizes(context, 0), InputSizes(context, 1)));
    if (is_gradient_) {
      OP_REQUIRES_OK(context, shape.CheckOutput("the gradient", InputSizes(context, 2)));
    }
    const Dims sizes =
        is_gradient_ ? InputSizes(context, is_for_filter_ ? 1 : 0) : shape.OutputDims();
    OP_REQUIRES_VALUE(Tensor * result, context, NewFilledOutput(context, 0, sizes));
    if (result->NumElements() == 0) return;
    const auto dilate = [&](int64_t begin, int64_t end) {
      DispatchType<RealTypes>(result->dtype(), [&]<typename T>() {
        Dilate(*context, shape, begin, end, result->data<T>());
      });
    };
    // The gradients of several windows meet in one element.
    if (is_gradient_) return dilate(0, OutputPixels(shape));
    ParallelFor(OutputPixels(shape), 2 * WorkPerPixel(shape), dilate);
  }

 private:
  template <typename T>
  void Dilate(const OpKernelContext& context, const WindowShape& shape, int64_t begin, int64_t end,
              T* result) const {
    const int64_t channels = shape.in_channels;
    const T* const input = context.input(0).data<T>();
    const T* const filter = context.input(1).data<T>();
    const T* const gradient = is_gradient_ ? context.input(2).data<T>() : nullptr;
    std::vector<LargestSum<T>> largest(channels);
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      if (!is_gradient_) {
        DilateWindow(Window(shape, pixel), input, filter, channels, result + pixel * channels);
        continue;
      }
      FindLargestSums(Window(shape, pixel), input, filter, absl::MakeSpan(largest));
      for (int64_t c = 0; c < channels; ++c) {
        if (largest[c].in_input >= 0) {
          T& total = result[is_for_filter_ ? largest[c].in_filter : largest[c].in_input];
          total = formula::Add()(total, gradient[pixel * channels + c]);
        }
      }
    }
  }

  bool is_gradient_;
  bool is_for_filter_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Dilation2D", RealTypes, DilationOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Dilation2DBackpropInput", RealTypes, DilationOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Dilation2DBackpropFilter", RealTypes, DilationOp);

}  // namespace
}  // namespace graphrun
