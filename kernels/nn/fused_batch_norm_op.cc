// The CPU kernel of FusedBatchNorm and its later versions:
//
//   y = (x - mean) / sqrt(variance + epsilon) * scale + offset
//
// Training takes the mean and the variance from the batch, and inference from the inputs. Either
// way reserve_space_1 and reserve_space_2 hold the two for the gradient.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/reduction.h"
#include "kernels/via_float.h"
#include "ops/nn/normalization_shapes.h"

namespace graphrun {
namespace {

constexpr double kCyclesPerElement = 0.5;

class FusedBatchNormOp final : public OpKernel {
 public:
  explicit FusedBatchNormOp(OpKernelConstruction* context)
      : OpKernel(context), spec_(context->attrs()) {}

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  using Spec = BatchNormSpec;
  enum Output { kY, kRunningMean, kRunningVariance, kUsedMean, kUsedVariance, kUnused };

  Status Run(OpKernelContext* context) const {
    const Tensor& x = context->input(Spec::kX);
    TF_RETURN_IF_ERROR(spec_.CheckX(x.shape()));
    const int64_t channels = x.dim_size(spec_.channel_axis);
    for (int i = Spec::kScale; i < Spec::kInputCount; ++i) {
      TF_RETURN_IF_ERROR(spec_.CheckVector(i, context->input(i).shape(), channels));
    }
    Tensor* output = nullptr;
    if (num_outputs() > kUnused) {
      TF_RETURN_IF_ERROR(context->allocate_output(kUnused, {}, &output));
      *output->data<float>() = 0;
    }

    if (x.NumElements() == 0) {
      // An empty batch has no statistics, and TensorFlow reports none even in inference.
      TF_RETURN_IF_ERROR(context->allocate_output(kRunningMean, {channels}, &output));
      std::fill_n(output->data<float>(), channels, std::numeric_limits<float>::quiet_NaN());
      for (const int i : {kRunningVariance, kUsedMean, kUsedVariance})
        context->set_output(i, *output);
    } else if (spec_.is_training) {
      TF_RETURN_IF_ERROR(MeasureBatch(context));
    } else {
      for (const int i : {kRunningMean, kUsedMean}) {
        context->set_output(i, context->input(Spec::kMean));
      }
      for (const int i : {kRunningVariance, kUsedVariance}) {
        context->set_output(i, context->input(Spec::kVariance));
      }
    }
    return Normalize(context);
  }

  // Sets the four outputs that are statistics.
  Status MeasureBatch(OpKernelContext* context) const {
    const Tensor& x = context->input(Spec::kX);
    Tensor* mean = nullptr;
    Tensor* variance = nullptr;
    TF_RETURN_IF_ERROR(ChannelMeans(context, x, kUsedMean, &mean));

    // A second pass, since the mean of the squares less the square of the mean would cancel.
    Tensor squares;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, x.shape(), &squares));
    ForEachStretch({x, {*mean, DimsAlongAxis(x.shape(), spec_.channel_axis)}}, &squares,
                   kCyclesPerElement, [](const Stretch& s) {
                     vector_math::SquaredDifference(s.input<float>(0), s.input<float>(1),
                                                    s.output<float>(), s.size);
                   });
    TF_RETURN_IF_ERROR(ChannelMeans(context, squares, kUsedVariance, &variance));

    // The running variance is the unbiased estimate.
    const int64_t count = x.NumElements() / mean->NumElements();
    const float correction = static_cast<float>(count) / std::max<int64_t>(count - 1, 1);
    TF_RETURN_IF_ERROR(UpdateAverage(context, Spec::kMean, *mean, 1, kRunningMean));
    return UpdateAverage(context, Spec::kVariance, *variance, correction, kRunningVariance);
  }

  Status ChannelMeans(OpKernelContext* context, const Tensor& values, Output index,
                      Tensor** means) const {
    const int64_t channels = values.dim_size(spec_.channel_axis);
    AxisMask reduced(spec_.rank, true);
    reduced[spec_.channel_axis] = false;
    TF_RETURN_IF_ERROR(context->allocate_output(index, {channels}, means));
    TF_RETURN_IF_ERROR(
        Reduce(context, MakeReducer<formula::Sum, float>(), values, reduced, *means));
    const int64_t count = values.NumElements() / channels;
    for (float& sum : (*means)->values<float>()) sum /= static_cast<float>(count);
    return OkStatus();
  }

  Status UpdateAverage(OpKernelContext* context, Spec::Input previous, const Tensor& batch,
                       float correction, Output index) const {
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(index, batch.shape(), &output));
    float* const average = output->data<float>();
    for (int64_t i = 0; i < batch.NumElements(); ++i) {
      average[i] = spec_.average_factor * correction * batch.data<float>()[i];
      if (spec_.Uses(previous)) {
        average[i] += (1 - spec_.average_factor) * context->input(previous).data<float>()[i];
      }
    }
    return OkStatus();
  }

  Status Normalize(OpKernelContext* context) const {
    const Tensor& x = context->input(Spec::kX);
    const Tensor& mean = *context->mutable_output(kUsedMean);
    const float* const variance = context->mutable_output(kUsedVariance)->data<float>();
    const int64_t channels = mean.NumElements();

    Tensor factors;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, {channels}, &factors));
    float* const factor = factors.data<float>();
    vector_math::Add({variance}, {&spec_.epsilon, /*repeats=*/true}, factor, channels);
    vector_math::Rsqrt(factor, factor, channels);
    vector_math::Mul({factor}, {context->input(Spec::kScale).data<float>()}, factor, channels);

    Tensor* y = nullptr;
    TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output({Spec::kX}, kY, x.shape(), &y));
    const Dims dims = DimsAlongAxis(x.shape(), spec_.channel_axis);
    ForEachStretch({x, {mean, dims}, {factors, dims}, {context->input(Spec::kOffset), dims}}, y,
                   kCyclesPerElement, [](const Stretch& s) {
                     vector_math::Normalize(s.input<float>(0).data, s.input<float>(1),
                                            s.input<float>(2), s.input<float>(3), s.output<float>(),
                                            s.size);
                   });
    return OkStatus();
  }

  BatchNormSpec spec_;
};

REGISTER_KERNEL_BUILDER(Name("FusedBatchNorm").Device(DEVICE_CPU).TypeConstraint<float>("T"),
                        FusedBatchNormOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("FusedBatchNormV2", TypeList<float>, FusedBatchNormOp);
REGISTER_KERNEL_BUILDER(Name("FusedBatchNormV3")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<float>("T")
                            .TypeConstraint<float>("U"),
                        FusedBatchNormOp);
REGISTER_KERNEL_BUILDER(
    Name("FusedBatchNormV3").Device(DEVICE_CPU).TypeConstraint("T", Float16Types::kDataTypes),
    ViaFloatOp);

}  // namespace
}  // namespace graphrun
