// The GPU kernels of bilinear and nearest-neighbour resizing, and of their gradients.
#include "kernels/cpu/strided_copy.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/image/axis_sampler.h"

namespace graphrun::gpu {
namespace {

// Finds the elements of the original images that an element of the resized ones is made of.
class Resampler {
 public:
  // The four around it, and how far it lies from the top left one.
  struct Square {
    int64_t top_left, top_right, bottom_left, bottom_right;
    float right, down;
  };

  Resampler(const OpKernelContext& context, const Tensor& original, const Tensor& resized)
      : Resampler(original, resized,
                  OrThrow(GetResizeAlignment(context.op_kernel().node().attrs))) {}

  GRAPHRUN_ON_GPU int64_t Nearest(int64_t i) const {
    return IndexOf(i, vertical_.Nearest(RowOf(i)), horizontal_.Nearest(ColumnOf(i)));
  }

  GRAPHRUN_ON_GPU Square Around(int64_t i) const {
    const Neighbors y = vertical_.Around(RowOf(i));
    const Neighbors x = horizontal_.Around(ColumnOf(i));
    return {IndexOf(i, y.first, x.first),
            IndexOf(i, y.first, x.second),
            IndexOf(i, y.second, x.first),
            IndexOf(i, y.second, x.second),
            x.fraction,
            y.fraction};
  }

 private:
  Resampler(const Tensor& original, const Tensor& resized, ResizeAlignment alignment)
      : vertical_(original, resized, kHeightAxis, alignment),
        horizontal_(original, resized, kWidthAxis, alignment),
        original_height_(original.dim_size(kHeightAxis)),
        original_width_(original.dim_size(kWidthAxis)),
        height_(resized.dim_size(kHeightAxis)),
        width_(resized.dim_size(kWidthAxis)),
        channels_(resized.dim_size(kChannelAxis)) {}

  GRAPHRUN_ON_GPU int64_t RowOf(int64_t i) const { return i / channels_ / width_ % height_; }
  GRAPHRUN_ON_GPU int64_t ColumnOf(int64_t i) const { return i / channels_ % width_; }
  GRAPHRUN_ON_GPU int64_t IndexOf(int64_t i, int64_t y, int64_t x) const {
    const int64_t image = i / channels_ / width_ / height_;
    return ((image * original_height_ + y) * original_width_ + x) * channels_ + i % channels_;
  }

  AxisSampler vertical_;
  AxisSampler horizontal_;
  int64_t original_height_, original_width_;
  int64_t height_, width_, channels_;
};

template <bool kIsBilinear>
Status Resize(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_RETURN_IF_ERROR(GetResizeAlignment(context->op_kernel().node().attrs).status());
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ResizeShape(input.shape(), context->input(1)));
  if (shape.sizes() == input.shape().dim_sizes()) {
    context->set_output(0, input);
    return OkStatus();
  }
  const Tensor* const output = NewOutput(context, 0, shape.ToTensorShape());
  if (output->NumElements() == 0) return OkStatus();
  const Resampler resampler(*context, input, *output);
  const float* const in = Elements<const float>(input);
  float* const out = Elements<float>(*output);
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    if (!kIsBilinear) {
      out[i] = in[resampler.Nearest(i)];
      return;
    }
    const Resampler::Square at = resampler.Around(i);
    const float top = in[at.top_left] + (in[at.top_right] - in[at.top_left]) * at.right;
    const float bottom = in[at.bottom_left] + (in[at.bottom_right] - in[at.bottom_left]) * at.right;
    out[i] = top + (bottom - top) * at.down;
  });
  return OkStatus();
}

// The order of its sums, and so their last digits, may change from run to run.
template <bool kIsBilinear>
Status ResizeGradient(OpKernelContext* context) {
  const Tensor& gradient = context->input(0);
  TF_RETURN_IF_ERROR(GetResizeAlignment(context->op_kernel().node().attrs).status());
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      kIsBilinear ? ResizeGradientShape(gradient.shape(), context->input(1).shape())
                                  : ResizeShape(gradient.shape(), context->input(1)));
  Tensor* const sums = NewOutput(context, 0, shape.ToTensorShape());
  FillView(nullptr, sums, StridedView(sums->shape()));
  if (sums->NumElements() == 0 || gradient.NumElements() == 0) return OkStatus();
  const Resampler resampler(*context, *sums, gradient);
  const float* const dy = Elements<const float>(gradient);
  float* const dx = Elements<float>(*sums);
  Launch(BackendOf(context), gradient.NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    if (!kIsBilinear) return AtomicAdd(dx + resampler.Nearest(i), dy[i]);
    const Resampler::Square at = resampler.Around(i);
    AtomicAdd(dx + at.top_left, (1 - at.down) * (1 - at.right) * dy[i]);
    AtomicAdd(dx + at.top_right, (1 - at.down) * at.right * dy[i]);
    AtomicAdd(dx + at.bottom_left, at.down * (1 - at.right) * dy[i]);
    AtomicAdd(dx + at.bottom_right, at.down * at.right * dy[i]);
  });
  return OkStatus();
}

#define REGISTER_RESIZE(builder, ...) \
  REGISTER_GPU_FLOAT_KERNEL(builder, "T", FunctionKernel<__VA_ARGS__>)
REGISTER_RESIZE(Name("ResizeBilinear").HostMemory("size"), Resize</*kIsBilinear=*/true>);
REGISTER_RESIZE(Name("ResizeNearestNeighbor").HostMemory("size"), Resize</*kIsBilinear=*/false>);
REGISTER_RESIZE(Name("ResizeBilinearGrad"), ResizeGradient</*kIsBilinear=*/true>);
REGISTER_RESIZE(Name("ResizeNearestNeighborGrad").HostMemory("size"),
                ResizeGradient</*kIsBilinear=*/false>);
#undef REGISTER_RESIZE

}  // namespace
}  // namespace graphrun::gpu
