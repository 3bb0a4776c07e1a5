// Scales each pixel's distance from the mean of its channel in its image.
#include <limits>

#include "kernels/cpu/for_each_index.h"
#include "kernels/formulas/clip.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/shape_algebra.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

struct Contrast {
  void Apply(const float* image, int64_t pixels, int64_t channels, float* result) const {
    // The image is cut into runs of whole pixels that are long enough for vector loops.
    const int64_t size = pixels * channels;
    const int64_t run = std::min(size, channels < 64 ? 64 * channels : channels);
    std::vector<double> sums(run);
    for (int64_t start = 0; start < size; start += run) {
      ForEachIndex<true>(std::min(run, size - start),
                         [sum = sums.data(), in = image + start](int64_t i) { sum[i] += in[i]; });
    }
    for (int64_t i = channels; i < run; ++i) sums[i % channels] += sums[i];
    std::vector<float> means(run);
    for (int64_t i = 0; i < run; ++i) {
      means[i] = static_cast<float>(sums[i % channels] / static_cast<double>(pixels));
    }
    const auto adjust = [*this](float value, float mean) {
      return formula::Clip()((value - mean) * factor + mean, min, max);
    };
    for (int64_t start = 0; start < size; start += run) {
      MapWide(std::min(run, size - start), adjust, result + start, Operand<float>{image + start},
              Operand<float>{means.data()});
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
