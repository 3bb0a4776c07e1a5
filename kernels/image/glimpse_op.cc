// The CPU kernel of ExtractGlimpse and its second version. Each cuts a window out of each image,
// and fills what lies outside with noise.
#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/cpu/random_fill.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/outputs.h"
#include "ops/image/window_shapes.h"

namespace graphrun {
namespace {

// Between the extremes of the image.
void FillWithUniformNoise(Philox stream, const Tensor& image, Tensor* glimpse) {
  const auto [low, high] = std::ranges::minmax(image.values<float>());
  FillUniform(stream, glimpse);
  for (float& value : glimpse->values<float>()) value = low + value * (high - low);
}

// With the mean and the deviation of each channel, and within its extremes.
void FillWithGaussianNoise(Philox stream, const Tensor& image, Tensor* glimpse) {
  FillNormal(stream, glimpse);
  const int64_t channels = image.dim_size(2);
  const int64_t pixels = image.NumElements() / channels;
  std::vector<float> plane(pixels);
  for (int64_t channel = 0; channel < channels; ++channel) {
    double mean = 0;
    for (int64_t i = 0; i < pixels; ++i) {
      plane[i] = image.data<float>()[i * channels + channel];
      mean += plane[i] / static_cast<double>(pixels);
    }
    double squares = 0;
    for (const float value : plane) squares += (value - mean) * (value - mean);
    const double deviation = std::sqrt(squares / static_cast<double>(pixels));
    const auto [low, high] = std::ranges::minmax(plane);
    for (int64_t i = channel; i < glimpse->NumElements(); i += channels) {
      float& value = glimpse->data<float>()[i];
      value = std::max(low, std::min(high, static_cast<float>(mean + value * deviation)));
    }
  }
}

class ExtractGlimpseOp final : public OpKernel {
 public:
  explicit ExtractGlimpseOp(OpKernelConstruction* context)
      : OpKernel(context),
        is_first_version_(!type_string().ends_with("V2")),
        is_centered_(node().attrs.at("centered").b()),
        is_normalized_(node().attrs.at("normalized").b()) {
    const bool is_uniform = node().attrs.at("uniform_noise").b();
    std::string noise = node().attrs.at("noise").s();
    if (noise.empty()) noise = is_uniform ? "uniform" : "gaussian";
    OP_REQUIRES(
        context, noise == "uniform" || noise == "gaussian" || noise == "zero",
        errors::InvalidArgument("noise must be uniform, gaussian or zero, found '", noise, "'"));
    OP_REQUIRES(context, !is_uniform || noise == "uniform",
                errors::InvalidArgument("for ", noise, " noise, uniform_noise must be false"));
    if (noise == "uniform") add_noise_ = FillWithUniformNoise;
    if (noise == "gaussian") add_noise_ = FillWithGaussianNoise;
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& images = context->input(0);
    const Tensor& offsets = context->input(2);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      GlimpsesShape(images.shape(), context->input(1), offsets.shape()));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape));
    if (output->NumElements() == 0 || images.NumElements() == 0) return;
    for (int64_t i = 0; i < shape[0]; ++i) {
      Tensor glimpse = output->SubSlice(i);
      Extract(images.SubSlice(i), offsets.data<float>() + 2 * i, i, &glimpse);
    }
  }

 private:
  // The offset is that of the window's centre, or in the second version that of its corner unless
  // it is both normalised and centred.
  int64_t Start(float offset, int64_t size, int64_t window) const {
    const auto extent = static_cast<float>(size);
    const bool is_of_centre = is_first_version_ || (is_normalized_ && is_centered_);
    if (is_normalized_) offset *= extent;
    if (is_centered_) offset = (is_of_centre ? offset / 2 : offset) + extent / 2;
    if (is_of_centre) offset -= static_cast<float>(window) / 2;
    return std::abs(offset) < 0x1p60F ? static_cast<int64_t>(offset) : size;
  }

  // The op is stateless, so its noise follows from the offset and the place in the batch.
  void Extract(const Tensor& image, const float* offset, uint64_t place, Tensor* glimpse) const {
    StridedView source(image.shape());
    StridedView target(glimpse->shape());
    bool is_inside = true;
    for (const int axis : {0, 1}) {
      const int64_t size = image.dim_size(axis);
      const int64_t window = glimpse->dim_size(axis);
      const int64_t start = Start(offset[axis], size, window);
      const int64_t first = std::clamp<int64_t>(start, 0, size);
      const int64_t count = std::clamp<int64_t>(start + window, 0, size) - first;
      source.Slice(axis, first, count);
      target.Slice(axis, count > 0 ? first - start : 0, count);
      is_inside &= count == window;
    }
    if (!is_inside && add_noise_ != nullptr) {
      const uint64_t key =
          Philox::Join(std::bit_cast<uint32_t>(offset[0]), std::bit_cast<uint32_t>(offset[1]));
      add_noise_({key, 0, place}, image, glimpse);
    }
    if (!source.IsEmpty()) StridedCopy(image, source, glimpse, target);
  }

  const bool is_first_version_;
  const bool is_centered_;
  const bool is_normalized_;
  void (*add_noise_)(Philox, const Tensor& image, Tensor* glimpse) = nullptr;
};

REGISTER_KERNEL_BUILDER(Name("ExtractGlimpse").Device(DEVICE_CPU), ExtractGlimpseOp);
REGISTER_KERNEL_BUILDER(Name("ExtractGlimpseV2").Device(DEVICE_CPU), ExtractGlimpseOp);

}  // namespace
}  // namespace graphrun
