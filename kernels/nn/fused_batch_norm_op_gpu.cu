// The GPU kernels of FusedBatchNorm and its gradient, whose outputs mean what they do on the CPU.
// cuDNN's keep the inverse deviation for the gradient, where a CPU kernel expects the variance, and
// have no gradient for inference.
#include <cmath>
#include <limits>

#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/gpu/map.h"
#include "kernels/gpu/reduce.h"
#include "kernels/gpu/register.h"
#include "ops/nn/batch_norm_gradient_shapes.h"
#include "ops/nn/normalization_shapes.h"

namespace graphrun::gpu {
namespace {

struct Channels {
  Channels(const Tensor& images, int axis)
      : count(images.dim_size(axis)),
        inner(CountElements(images, axis + 1, images.dims())),
        samples(images.NumElements() / std::max<int64_t>(count, 1)) {}

  GRAPHRUN_ON_GPU int64_t Of(int64_t element) const { return element / inner % count; }

  int64_t count;
  int64_t inner;
  int64_t samples;  // The elements of each.
};

enum NormOutput { kY, kRunningMean, kRunningVariance, kUsedMean, kUsedVariance, kUnused };

void UpdateRunningAverage(OpKernelContext* context, const BatchNormSpec& spec, int previous_input,
                          const Tensor& batch, float correction, int output) {
  const float* const previous =
      spec.Uses(previous_input) ? Elements<const float>(context->input(previous_input)) : nullptr;
  const float* const current = Elements<const float>(batch);
  float* const average = Elements<float>(*NewOutput(context, output, batch.shape()));
  const float factor = spec.average_factor;
  Launch(BackendOf(context), batch.NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const float kept = previous != nullptr ? (1 - factor) * previous[i] : 0;
    average[i] = factor * correction * current[i] + kept;
  });
}

void MeasureBatch(OpKernelContext* context, const BatchNormSpec& spec, const Channels& channels) {
  Backend& gpu = BackendOf(context);
  const Tensor& x = context->input(BatchNormSpec::kX);
  const AxisMask reduced = AllAxesBut(x.shape(), spec.channel_axis);
  const auto samples = static_cast<float>(channels.samples);
  Tensor* const mean = NewOutput(context, kUsedMean, {channels.count});
  Tensor* const variance = NewOutput(context, kUsedVariance, {channels.count});
  Tensor squares = NewScratch(context, DT_FLOAT, x.shape());
  Reduce<formula::Sum>(gpu, x, reduced, mean, samples);
  Map<float, float>(gpu, formula::SquaredDifference(), x,
                    {*mean, DimsAlongAxis(x.shape(), spec.channel_axis)}, &squares);
  Reduce<formula::Sum>(gpu, squares, reduced, variance, samples);
  UpdateRunningAverage(context, spec, BatchNormSpec::kMean, *mean, 1, kRunningMean);
  UpdateRunningAverage(context, spec, BatchNormSpec::kVariance, *variance,
                       samples / std::max(samples - 1, 1.F), kRunningVariance);
}

void FillOutput(OpKernelContext* context, int index, const TensorShape& shape, float value) {
  FillView(&value, NewOutput(context, index, shape), StridedView(shape));
}

Status FusedBatchNorm(OpKernelContext* context) {
  const BatchNormSpec spec(context->op_kernel().node().attrs);
  const Tensor& images = context->input(BatchNormSpec::kX);
  TF_RETURN_IF_ERROR(spec.CheckX(images.shape()));
  const Channels channels(images, spec.channel_axis);
  for (int i = BatchNormSpec::kScale; i < BatchNormSpec::kInputCount; ++i) {
    TF_RETURN_IF_ERROR(spec.CheckVector(i, context->input(i).shape(), channels.count));
  }
  if (context->num_outputs() > kUnused) FillOutput(context, kUnused, {}, 0);
  if (spec.is_training && images.NumElements() > 0) {
    MeasureBatch(context, spec, channels);
  } else {
    for (const int i : {kRunningMean, kRunningVariance, kUsedMean, kUsedVariance}) {
      const bool is_mean = i == kRunningMean || i == kUsedMean;
      if (images.NumElements() == 0) {
        FillOutput(context, i, {channels.count}, std::numeric_limits<float>::quiet_NaN());
      } else {
        context->set_output(
            i, context->input(is_mean ? BatchNormSpec::kMean : BatchNormSpec::kVariance));
      }
    }
  }

  const float* const x = Elements<const float>(images);
  const float* const scale = Elements<const float>(context->input(BatchNormSpec::kScale));
  const float* const offset = Elements<const float>(context->input(BatchNormSpec::kOffset));
  const float* const mean = Elements<const float>(*context->mutable_output(kUsedMean));
  const float* const variance = Elements<const float>(*context->mutable_output(kUsedVariance));
  float* const y = Elements<float>(*OutputLike(context, {BatchNormSpec::kX}, images.shape()));
  const float epsilon = spec.epsilon;
  Launch(BackendOf(context), images.NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t c = channels.Of(i);
    y[i] = (x[i] - mean[c]) * (scale[c] / std::sqrt(variance[c] + epsilon)) + offset[c];
  });
  return OkStatus();
}

Status FusedBatchNormGrad(OpKernelContext* context) {
  enum Input { kDy, kX, kScale, kMean, kVariance };
  const BatchNormLayout layout(context->op_kernel().node());
  const auto shape_of = [&](int i) -> SymbolicShape { return context->input(i).shape(); };
  TF_RETURN_IF_ERROR(layout.CheckShapes(shape_of).status());
  Backend& gpu = BackendOf(context);
  const TensorShape& shape = context->input(kX).shape();
  const Channels channels(context->input(kX), layout.channel_axis);
  Tensor* const image_gradient = NewOutput(context, 0, shape);
  Tensor* const scale_gradient = NewOutput(context, 1, {channels.count});
  Tensor* const offset_gradient = NewOutput(context, 2, {channels.count});
  for (const int unused : {3, 4}) NewOutput(context, unused, {0});

  const float* const dy = Elements<const float>(context->input(kDy));
  const float* const x = Elements<const float>(context->input(kX));
  const float* const scale = Elements<const float>(context->input(kScale));
  const float* const mean = Elements<const float>(context->input(kMean));
  const float* const variance = Elements<const float>(context->input(kVariance));
  float* const dx = Elements<float>(*image_gradient);
  const float epsilon = AttrOf(*context, "epsilon").f();

  // Until the last launch, dx holds the terms of the scale's gradient.
  Launch(gpu, shape.num_elements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t c = channels.Of(i);
    dx[i] = dy[i] * (x[i] - mean[c]) / std::sqrt(variance[c] + epsilon);
  });
  const AxisMask reduced = AllAxesBut(shape, layout.channel_axis);
  Reduce<formula::Sum, float>(gpu, *image_gradient, reduced, scale_gradient);
  Reduce<formula::Sum, float>(gpu, context->input(kDy), reduced, offset_gradient);

  const float* const dscale = Elements<const float>(*scale_gradient);
  const float* const doffset = Elements<const float>(*offset_gradient);
  const bool is_training = AttrOf(*context, "is_training").b();
  Launch(gpu, shape.num_elements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t c = channels.Of(i);
    const float deviation = std::sqrt(variance[c] + epsilon);
    // In training, the mean and the variance depend on x too.
    const float through_statistics =
        is_training ? (doffset[c] + dscale[c] * (x[i] - mean[c]) / deviation) / channels.samples
                    : 0;
    dx[i] = (dy[i] - through_statistics) * scale[c] / deviation;
  });
  return OkStatus();
}

#define REGISTER_BATCH_NORM(builder, function) \
  REGISTER_GPU_FLOAT_KERNEL(builder, "T", FunctionKernel<function>)
REGISTER_BATCH_NORM(Name("FusedBatchNorm"), FusedBatchNorm);
REGISTER_BATCH_NORM(Name("FusedBatchNormV2"), FusedBatchNorm);
REGISTER_BATCH_NORM(Name("FusedBatchNormV3").TypeConstraint<float>("U"), FusedBatchNorm);
REGISTER_BATCH_NORM(Name("FusedBatchNormGrad"), FusedBatchNormGrad);
REGISTER_BATCH_NORM(Name("FusedBatchNormGradV2"), FusedBatchNormGrad);
REGISTER_BATCH_NORM(Name("FusedBatchNormGradV3"), FusedBatchNormGrad);
#undef REGISTER_BATCH_NORM

}  // namespace
}  // namespace graphrun::gpu
