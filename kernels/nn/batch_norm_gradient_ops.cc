// The CPU kernels of the gradients of batch normalisation, and of the op's first form:
//
//   y = (x - mean) / sqrt(variance + epsilon) * scale + offset
#include <cmath>

#include "kernels/cpu/elementwise_op.h"
#include "kernels/cpu/reduction.h"
#include "kernels/formulas/binary.h"
#include "kernels/via_float.h"
#include "ops/nn/batch_norm_gradient_shapes.h"

namespace graphrun {
namespace {

// Arithmetic on images, and on vectors that have an element for each of their channels.
class ChannelMath {
 public:
  // Checks the shapes of the kernel's inputs.
  static StatusOr<ChannelMath> For(OpKernelContext* context) {
    const BatchNormLayout layout(context->op_kernel().node());
    const auto shape_of = [&](int i) -> SymbolicShape { return context->input(i).shape(); };
    TF_RETURN_IF_ERROR(layout.CheckShapes(shape_of).status());
    return ChannelMath(context, layout.channel_axis);
  }

  int64_t channels() const { return shape().dim_size(axis_); }
  int64_t per_channel() const { return shape().num_elements() / std::max<int64_t>(channels(), 1); }

  StatusOr<Tensor> NewImage() const { return New(shape()); }
  StatusOr<Tensor> NewVector() const { return New({channels()}); }

  // `y` is an image or a vector, and `out` may be `x`.
  void Add(const Tensor& x, const Tensor& y, Tensor* out) const {
    Combine<formula::Add, vector_math::Add>(x, y, out);
  }
  void Sub(const Tensor& x, const Tensor& y, Tensor* out) const {
    Combine<formula::Sub, vector_math::Sub>(x, y, out);
  }
  void Mul(const Tensor& x, const Tensor& y, Tensor* out) const {
    Combine<formula::Mul, vector_math::Mul>(x, y, out);
  }

  StatusOr<Tensor> ChannelSums(const Tensor& image) const {
    TF_ASSIGN_OR_RETURN(Tensor sums, NewVector());
    AxisMask reduced(image.dims(), true);
    reduced[axis_] = false;
    const Reducer sum = DispatchType<FloatTypes>(
        image.dtype(), []<typename T>() { return MakeReducer<formula::Sum, T>(); });
    TF_RETURN_IF_ERROR(Reduce(context_, sum, image, reduced, &sums));
    return sums;
  }

  // The vector whose element c is `element(c)`.
  StatusOr<Tensor> Tabulate(absl::FunctionRef<double(int64_t)> element) const {
    TF_ASSIGN_OR_RETURN(Tensor vector, NewVector());
    DispatchType<FloatTypes>(vector.dtype(), [&]<typename T>() {
      for (int64_t c = 0; c < channels(); ++c) vector.data<T>()[c] = static_cast<T>(element(c));
    });
    return vector;
  }

 private:
  ChannelMath(OpKernelContext* context, int axis) : context_(context), axis_(axis) {}

  const TensorShape& shape() const { return context_->input(0).shape(); }

  StatusOr<Tensor> New(const TensorShape& shape) const {
    Tensor tensor;
    TF_RETURN_IF_ERROR(context_->allocate_temp(context_->input_dtype(0), shape, &tensor));
    return tensor;
  }

  template <typename Formula, auto kVectorFunction>
  void Combine(const Tensor& x, const Tensor& y, Tensor* out) const {
    const auto loop = BinaryLoop<FloatTypes, Formula, kVectorFunction>(x.dtype());
    const Dims along_channels = DimsAlongAxis(shape(), axis_);
    ForEachStretch({x, y.dims() == 1 ? ElementwiseInput(y, along_channels) : y}, out, loop.cycles,
                   loop.Bind({}));
  }

  OpKernelContext* context_;
  int axis_;
};

double At(const Tensor& vector, int64_t index) {
  return vector.dtype() == DT_FLOAT ? vector.data<float>()[index] : vector.data<double>()[index];
}

Status SetOutput(OpKernelContext* context, int index, const StatusOr<Tensor>& tensor) {
  if (tensor.ok()) context->set_output(index, *tensor);
  return tensor.status();
}

// What every gradient is made of.
struct Moments {
  Tensor centered;  // x - mean
  Tensor scratch;   // An image.
  Tensor dy_sums;
  Tensor product_sums;  // Of dy * centered.
};

StatusOr<Moments> Measure(const ChannelMath& math, const Tensor& x, const Tensor& mean,
                          const Tensor& dy) {
  Moments moments;
  TF_ASSIGN_OR_RETURN(moments.centered, math.NewImage());
  TF_ASSIGN_OR_RETURN(moments.scratch, math.NewImage());
  math.Sub(x, mean, &moments.centered);
  math.Mul(moments.centered, dy, &moments.scratch);
  TF_ASSIGN_OR_RETURN(moments.dy_sums, math.ChannelSums(dy));
  TF_ASSIGN_OR_RETURN(moments.product_sums, math.ChannelSums(moments.scratch));
  return moments;
}

class FusedBatchNormGradOp final : public OpKernel {
 public:
  explicit FusedBatchNormGradOp(OpKernelConstruction* context)
      : OpKernel(context),
        epsilon_(context->attrs().at("epsilon").f()),
        is_training_(context->attrs().at("is_training").b()) {}

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  enum Input { kDy, kX, kScale, kMean, kVariance };

  Status Run(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const ChannelMath math, ChannelMath::For(context));
    const Tensor& dy = context->input(kDy);
    TF_ASSIGN_OR_RETURN(Moments moments,
                        Measure(math, context->input(kX), context->input(kMean), dy));
    const double count = static_cast<double>(math.per_channel());
    const auto variance = [&](int64_t c) { return At(context->input(kVariance), c) + epsilon_; };
    TF_ASSIGN_OR_RETURN(const Tensor factors, math.Tabulate([&](int64_t c) {
      return At(context->input(kScale), c) / std::sqrt(variance(c));
    }));
    Tensor& dx = moments.scratch;
    if (is_training_) {
      // The mean and the variance depend on x too.
      TF_ASSIGN_OR_RETURN(const Tensor slopes, math.Tabulate([&](int64_t c) {
        return At(moments.product_sums, c) / count / variance(c);
      }));
      TF_ASSIGN_OR_RETURN(const Tensor dy_means,
                          math.Tabulate([&](int64_t c) { return At(moments.dy_sums, c) / count; }));
      math.Mul(moments.centered, slopes, &moments.centered);
      math.Sub(dy, dy_means, &dx);
      math.Sub(dx, moments.centered, &dx);
    }
    math.Mul(is_training_ ? dx : dy, factors, &dx);
    context->set_output(0, dx);
    context->set_output(2, moments.dy_sums);
    for (const int unused : {3, 4}) context->set_output(unused, Tensor(DT_FLOAT, {0}));
    // The statistics of an empty batch are NaN.
    return SetOutput(context, 1, math.Tabulate([&](int64_t c) {
      return count == 0 ? 0 : At(moments.product_sums, c) / std::sqrt(variance(c));
    }));
  }

  float epsilon_;
  bool is_training_;
};

class GlobalNormalizationOp final : public OpKernel {
 public:
  explicit GlobalNormalizationOp(OpKernelConstruction* context)
      : OpKernel(context),
        epsilon_(context->attrs().at("variance_epsilon").f()),
        scales_(context->attrs().at("scale_after_normalization").b()),
        is_gradient_(num_outputs() > 1) {}

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Run(context)); }

 private:
  enum Input { kX, kMean, kVariance, kOffset, kScale, kGradientScale = 3, kDy };
  enum Output { kDx, kDMean, kDVariance, kDOffset, kDScale };

  Status Run(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const ChannelMath math, ChannelMath::For(context));
    const Tensor& scale = context->input(is_gradient_ ? kGradientScale : kScale);
    const auto variance = [&](int64_t c) { return At(context->input(kVariance), c) + epsilon_; };
    TF_ASSIGN_OR_RETURN(const Tensor factors, math.Tabulate([&](int64_t c) {
      return (scales_ ? At(scale, c) : 1) / std::sqrt(variance(c));
    }));
    if (!is_gradient_) {
      TF_ASSIGN_OR_RETURN(Tensor y, math.NewImage());
      math.Sub(context->input(kX), context->input(kMean), &y);
      math.Mul(y, factors, &y);
      math.Add(y, context->input(kOffset), &y);
      context->set_output(0, y);
      return OkStatus();
    }

    const Tensor& dy = context->input(kDy);
    TF_ASSIGN_OR_RETURN(Moments moments,
                        Measure(math, context->input(kX), context->input(kMean), dy));
    math.Mul(dy, factors, &moments.scratch);
    context->set_output(kDx, moments.scratch);
    context->set_output(kDOffset, moments.dy_sums);
    TF_RETURN_IF_ERROR(SetOutput(context, kDMean, math.Tabulate([&](int64_t c) {
      return -At(moments.dy_sums, c) * At(factors, c);
    })));
    TF_RETURN_IF_ERROR(SetOutput(context, kDVariance, math.Tabulate([&](int64_t c) {
      return -0.5 * At(moments.product_sums, c) * At(factors, c) / variance(c);
    })));
    return SetOutput(context, kDScale, math.Tabulate([&](int64_t c) {
      return scales_ ? At(moments.product_sums, c) / std::sqrt(variance(c)) : 0;
    }));
  }

  float epsilon_;
  bool scales_;
  bool is_gradient_;
};

REGISTER_KERNEL_BUILDER(Name("FusedBatchNormGrad").Device(DEVICE_CPU).TypeConstraint<float>("T"),
                        FusedBatchNormGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("FusedBatchNormGradV2", TypeList<float>, FusedBatchNormGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("FusedBatchNormGradV3", TypeList<float>, FusedBatchNormGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BatchNormWithGlobalNormalization", FloatTypes,
                                 GlobalNormalizationOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BatchNormWithGlobalNormalizationGrad", FloatTypes,
                                 GlobalNormalizationOp);

}  // namespace
}  // namespace graphrun
