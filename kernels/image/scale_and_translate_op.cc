// ScaleAndTranslate and its gradient, which resize with antialiasing. Positions and weights are
// floats because TensorFlow's are, and their rounding decides which pixels are read.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "absl/strings/match.h"
#include "kernels/cpu/resample.h"
#include "kernels/elements.h"
#include "kernels/image/axis_sampler.h"
#include "kernels/working_memory.h"

namespace graphrun {
namespace {

// The weight of a pixel at distance x from a sample.

template <int kLobes>
float LanczosWeight(float x) {
  if (x > kLobes) return 0;
  if (x <= 1e-3) return 1;
  const float angle = std::numbers::pi_v<float> * x;
  return kLobes * std::sin(angle) * std::sin(angle / kLobes) / (angle * angle);
}

float GaussianWeight(float x) { return x < 1.5F ? std::exp(-2 * x * x) : 0; }

float BoxWeight(float x) {
  if (x == 0.5F) return 0.5F;
  return x < 0.5F ? 1 : 0;
}

float TriangleWeight(float x) { return std::max(1 - x, 0.0F); }

float KeysWeight(float x) {
  if (x < 1) return (1.5F * x - 2.5F) * x * x + 1;
  return x < 2 ? ((2.5F - 0.5F * x) * x - 4) * x + 2 : 0;
}

float MitchellWeight(float x) {
  if (x < 1) return (7.0F / 6 * x - 2) * x * x + 8.0F / 9;
  return x < 2 ? ((2 - 7.0F / 18 * x) * x - 10.0F / 3) * x + 16.0F / 9 : 0;
}

struct SamplingKernel {
  std::string_view name;
  float radius;
  float (*weight)(float distance);
};

constexpr SamplingKernel kSamplingKernels[] = {
    {"lanczos1", 1, LanczosWeight<1>},
    {"lanczos3", 3, LanczosWeight<3>},
    {"lanczos5", 5, LanczosWeight<5>},
    {"gaussian", 1.5F, GaussianWeight},
    {"box", 1, BoxWeight},
    {"triangle", 1, TriangleWeight},
    {"keyscubic", 2, KeysWeight},
    {"mitchellcubic", 2, MitchellWeight},
};

StatusOr<const SamplingKernel*> FindSamplingKernel(const std::string& name) {
  std::vector<std::string_view> names;
  for (const SamplingKernel& kernel : kSamplingKernels) {
    if (absl::EqualsIgnoreCase(name, std::string(kernel.name))) return &kernel;
    names.push_back(kernel.name);
  }
  return errors::InvalidArgument("kernel_type must be one of ", StrJoin(names, ", "), "; found '",
                                 name, "'");
}

template <bool kIsGradient>
class ScaleAndTranslateOp final : public OpKernel {
 public:
  explicit ScaleAndTranslateOp(OpKernelConstruction* context)
      : OpKernel(context), antialiases_(node().attrs.at("antialias").b()) {
    OP_REQUIRES_VALUE(kernel_, context, FindSamplingKernel(node().attrs.at("kernel_type").s()));
  }

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  Status Run(OpKernelContext* context) const {
    const Tensor& given = context->input(0);
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                        kIsGradient ? ResizeGradientShape(given.shape(), context->input(1).shape())
                                    : ResizeShape(given.shape(), context->input(1)));
    TF_RETURN_IF_ERROR(
        CheckScaleAndTranslation(context->input(2).shape(), context->input(3).shape()));
    const absl::Span<const float> scales = context->input(2).values<float>();
    const absl::Span<const float> translations = context->input(3).values<float>();
    for (const float scale : scales) {
      if (!(scale > 0)) return errors::InvalidArgument("scale must be positive, found ", scale);
    }
    const auto filter = [&](int axis, int64_t original_size, int64_t resized_size) {
      const int index = axis - kHeightAxis;
      return Taps(original_size, resized_size, scales[index], translations[index]);
    };
    TF_ASSIGN_OR_RETURN(const Tensor images, ConvertedTo(context, given, DT_FLOAT));
    TF_ASSIGN_OR_RETURN(
        Tensor result, ResampleByAxis(context, filter, kIsGradient, images, shape.ToTensorShape()));
    context->set_output(0, std::move(result));
    return OkStatus();
  }

  // The weights for a new pixel sum to 1. One whose centre is outside the original has none.
  StatusOr<std::vector<ResampleTap>> Taps(int64_t original_size, int64_t resized_size, float scale,
                                          float translation) const {
    const float step = 1 / scale;
    const float origin = -step * translation;
    const float spread = antialiases_ ? std::max(step, 1.0F) : 1;
    const float reach = kernel_->radius * spread;
    const auto last = static_cast<double>(original_size - 1);
    const double taps_each = std::min<double>(2 * reach + 1, last) + 1;
    TF_RETURN_IF_ERROR(
        CheckWorkingMemory(resized_size, "pixels along one axis", taps_each * sizeof(ResampleTap)));
    const auto inside = [last](double pixel) {
      return static_cast<int64_t>(std::clamp(pixel, 0.0, last));
    };

    std::vector<ResampleTap> taps;
    for (int64_t pixel = 0; pixel < resized_size; ++pixel) {
      const float center = (static_cast<float>(pixel) + 0.5F) * step + origin;
      const bool is_inside = center >= 0 && center <= static_cast<float>(original_size);
      if (!is_inside) continue;
      const size_t first_tap = taps.size();
      const int64_t end = inside(std::floor(center + reach - 0.5F)) + 1;
      float total = 0;
      for (int64_t i = inside(std::ceil(center - reach - 0.5F)); i < end; ++i) {
        const float distance = std::abs(static_cast<float>(i) + 0.5F - center);
        const float weight = kernel_->weight(distance * (1 / spread));
        if (weight != 0) taps.push_back({i, pixel, weight});
        total += weight;
      }
      constexpr float kLeastTotal = 1000 * std::numeric_limits<float>::min();
      const float gain = std::abs(total) >= kLeastTotal ? 1 / total : 0;
      for (size_t i = first_tap; i < taps.size(); ++i) taps[i].weight *= gain;
    }
    return taps;
  }

  const bool antialiases_;
  const SamplingKernel* kernel_ = nullptr;
};

REGISTER_KERNEL_BUILDER(Name("ScaleAndTranslate").Device(DEVICE_CPU),
                        ScaleAndTranslateOp</*kIsGradient=*/false>);
REGISTER_KERNEL_BUILDER(Name("ScaleAndTranslateGrad").Device(DEVICE_CPU),
                        ScaleAndTranslateOp</*kIsGradient=*/true>);

}  // namespace
}  // namespace graphrun
