// Scales each pixel's distance from the mean of its channel in its image.
#include <limits>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/shape_algebra.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

struct Contrast {
  void Apply(const float* image, int64_t pixels, int64_t channels, float* result) const {
    std::vector<double> sums(channels);
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      for (int64_t c = 0; c < channels; ++c) sums[c] += image[pixel * channels + c];
    }
    std::vector<float> means(channels);
    for (int64_t c = 0; c < channels; ++c) {
      means[c] = static_cast<float>(sums[c] / static_cast<double>(pixels));
    }
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      for (int64_t c = 0; c < channels; ++c) {
        const float adjusted = (image[pixel * channels + c] - means[c]) * factor + means[c];
        result[pixel * channels + c] = std::max(std::min(adjusted, max), min);
      }
    }
  }

  float factor = 1;
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
};

Status AdjustContrast(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(ExpectMinRank("images", context->input(0).shape(), 3));
  Contrast contrast;
  TF_ASSIGN_OR_RETURN(contrast.factor, ScalarInput<float>(context, 1, "contrast_factor"));
  if (context->num_inputs() > 2) {
    TF_ASSIGN_OR_RETURN(contrast.min, ScalarInput<float>(context, 2, "min_value"));
    TF_ASSIGN_OR_RETURN(contrast.max, ScalarInput<float>(context, 3, "max_value"));
  }
  TF_ASSIGN_OR_RETURN(const Tensor images, ConvertedTo(context, context->input(0), DT_FLOAT));
  Tensor result;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, images.shape(), &result));
  if (result.NumElements() == 0) return SetConvertedOutput(context, 0, result);
  const int64_t channels = images.dim_size(images.dims() - 1);
  const int64_t size = CountElements(images, images.dims() - 3, images.dims());
  ParallelFor(images.NumElements() / size, 4 * static_cast<double>(size),
              [&](int64_t begin, int64_t end) {
                for (int64_t i = begin; i < end; ++i) {
                  contrast.Apply(images.data<float>() + i * size, size / channels, channels,
                                 result.data<float>() + i * size);
                }
              });
  return SetConvertedOutput(context, 0, result);
}

REGISTER_CPU_FUNCTION(AdjustContrast, "AdjustContrast", "AdjustContrastv2");

}  // namespace
}  // namespace graphrun
