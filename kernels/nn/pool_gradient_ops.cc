// The CPU kernels of the gradients of pooling, and of MaxPoolWithArgmax, which finds the same
// maxima.
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/cpu/checked_indices.h"
#include "kernels/cpu/float_pooling.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/cpu/updater.h"
#include "kernels/formulas/binary.h"
#include "kernels/nn/pool_ops.h"
#include "kernels/via_float.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Calls `work(begin, end)` on ranges of output pixels. Windows overlap, so each has whole images.
void ForEachImageRange(const WindowShape& shape, absl::FunctionRef<void(int64_t, int64_t)> work) {
  if (OutputPixels(shape) == 0 || shape.in_channels == 0) return;
  const int64_t pixels = OutputPixels(shape) / shape.batch;
  ParallelFor(shape.batch, static_cast<double>(pixels) * WorkPerPixel(shape),
              [&](int64_t begin, int64_t end) { work(begin * pixels, end * pixels); });
}

// The maximum of each channel in a window, and which pixel of its image holds it. Of equal elements
// the first wins.
template <typename T>
class Maxima {
 public:
  explicit Maxima(const WindowShape& shape)
      : shape_(shape), values_(shape.in_channels), pixels_(shape.in_channels) {}

  // Returns the offset of the window's image in `input`.
  int64_t Find(const T* input, int64_t output_pixel) {
    const int64_t channels = shape_.in_channels;
    const Window window(shape_, output_pixel);
    const int64_t first_pixel = window.image() * InputPixelsPerImage(shape_);
    T* const values = values_.data();
    int32* const pixels = pixels_.data();
    bool is_first = true;
    window.ForEachTap([&](int64_t input_pixel, int64_t /*tap*/) {
      const T* const in = input + input_pixel * channels;
      const auto pixel = static_cast<int32>(input_pixel - first_pixel);
      if (std::exchange(is_first, false)) {
        std::copy_n(in, channels, values);
        std::fill_n(pixels, channels, pixel);
        return;
      }
      ForEachIndex<std::is_same_v<T, float>>(channels, [=](int64_t c) {
        const T best = values[c];
        const T value = in[c];
        const int32 wins = -static_cast<int32>(best < value);
        pixels[c] = (pixel & wins) | (pixels[c] & ~wins);
        values[c] = best < value ? value : best;
      });
    });
    return first_pixel * channels;
  }

  T value(int64_t channel) const { return values_[channel]; }

  // Its offset within the image.
  int64_t position(int64_t channel) const {
    return pixels_[channel] * shape_.in_channels + channel;
  }

 private:
  const WindowShape& shape_;
  std::vector<T> values_;
  std::vector<int32> pixels_;
};

// Each window must hold an element, and each pixel of an image must have a 32-bit number.
Status CheckHasMaxima(const WindowShape& shape) {
  if (OutputPixels(shape) == 0 || shape.in_channels == 0) return OkStatus();
  const int64_t pixels = InputPixelsPerImage(shape);
  if (pixels > 0 && pixels <= std::numeric_limits<int32>::max()) return OkStatus();
  return errors::InvalidArgument("cannot locate maxima in images of ", pixels, " pixels");
}

template <typename T>
void AddToFirstMaxima(const WindowShape& shape, const T* input, const T* gradient, T* result) {
  ForEachImageRange(shape, [&](int64_t begin, int64_t end) {
    if constexpr (std::is_same_v<T, float>) {
      return AddToFloatMaxima(shape, input, gradient, result, begin, end);
    }
    Maxima<T> maxima(shape);
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      T* const image = result + maxima.Find(input, pixel);
      const T* const in = gradient + pixel * shape.in_channels;
      for (int64_t c = 0; c < shape.in_channels; ++c) {
        T& sum = image[maxima.position(c)];
        sum = formula::Add()(sum, in[c]);
      }
    }
  });
}

template <typename T>
void TakeFromFirstMaxima(const WindowShape& shape, const T* input, const T* values, T* result) {
  ForEachImageRange(shape, [&](int64_t begin, int64_t end) {
    Maxima<T> maxima(shape);
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      const T* const image = values + maxima.Find(input, pixel);
      T* const out = result + pixel * shape.in_channels;
      for (int64_t c = 0; c < shape.in_channels; ++c) out[c] = image[maxima.position(c)];
    }
  });
}

// In three dimensions TensorFlow gives the whole gradient to every element that is near the
// maximum.
void AddToAllMaxima(const WindowShape& shape, const float* input, const float* output,
                    const float* gradient, float* result) {
  constexpr float kTolerance = 1e-5f;
  const int64_t channels = shape.in_channels;
  ForEachImageRange(shape, [&](int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      Window(shape, pixel).ForEachTap([&](int64_t input_pixel, int64_t /*tap*/) {
        for (int64_t c = 0; c < channels; ++c) {
          const int64_t in = input_pixel * channels + c;
          const int64_t out = pixel * channels + c;
          if (std::abs(input[in] - output[out]) < kTolerance) result[in] += gradient[out];
        }
      });
    }
  });
}

template <typename T>
void Spread(const WindowShape& shape, const T* gradient, T* result) {
  const int64_t channels = shape.in_channels;
  ForEachImageRange(shape, [&](int64_t begin, int64_t end) {
    for (int64_t pixel = begin; pixel < end; ++pixel) {
      const Window window(shape, pixel);
      const T share = 1 / static_cast<T>(window.size());
      const T* const in = gradient + pixel * channels;
      window.ForEachTap([&](int64_t input_pixel, int64_t /*tap*/) {
        T* const out = result + input_pixel * channels;
        ForEachIndex<true>(channels, [=](int64_t c) { out[c] += in[c] * share; });
      });
    }
  });
}

void SetZero(Tensor* tensor) { FillView(nullptr, tensor, StridedView(tensor->shape())); }

class MaxPoolGradOp final : public MaximaOp {
 public:
  using MaximaOp::MaximaOp;

 private:
  Status Route(OpKernelContext* context, const WindowShape& shape,
               const Tensor& input) const override {
    TF_RETURN_IF_ERROR(CheckHasMaxima(shape));
    TF_RETURN_IF_ERROR(shape.CheckOutput("the gradient", InputSizes(context, kGradient)));
    const auto route = [&](const Tensor& gradient, Tensor* result) -> Status {
      SetZero(result);
      if (shape.planes) {
        TF_ASSIGN_OR_RETURN(const Tensor output, ChannelsLastInput(context, kOutput));
        AddToAllMaxima(shape, input.data<float>(), output.data<float>(), gradient.data<float>(),
                       result->data<float>());
        return OkStatus();
      }
      DispatchType<RealTypes>(input.dtype(), [&]<typename T>() {
        AddToFirstMaxima(shape, input.data<T>(), gradient.data<T>(), result->data<T>());
      });
      return OkStatus();
    };
    return ComputeChannelsLast(context, kGradient, shape.InputDims(), route);
  }
};

class MaxPoolGradGradOp final : public MaximaOp {
 public:
  using MaximaOp::MaximaOp;

 private:
  Status Route(OpKernelContext* context, const WindowShape& shape,
               const Tensor& input) const override {
    TF_RETURN_IF_ERROR(CheckHasMaxima(shape));
    if (!context->input(kGradient).IsSameSize(context->input(kInput))) {
      return errors::InvalidArgument("the gradient must have the shape of orig_input, ",
                                     context->input(kInput).shape(), ", not ",
                                     context->input(kGradient).shape());
    }
    const auto route = [&](const Tensor& gradient, Tensor* result) {
      DispatchType<FloatTypes>(input.dtype(), [&]<typename T>() {
        TakeFromFirstMaxima(shape, input.data<T>(), gradient.data<T>(), result->data<T>());
      });
      return OkStatus();
    };
    return ComputeChannelsLast(context, kGradient, shape.OutputDims(), route);
  }
};

void SpreadGradient(OpKernelContext* /*context*/, const WindowShape& shape, const Tensor& gradient,
                    Tensor* result) {
  SetZero(result);
  DispatchType<FloatTypes>(gradient.dtype(), [&]<typename T>() {
    Spread(shape, gradient.data<T>(), result->data<T>());
  });
}

// The base of the two kernels whose maxima are numbered within an image, or within the batch.
class ArgmaxOp : public WindowOp {
 public:
  explicit ArgmaxOp(OpKernelConstruction* context)
      : WindowOp(context), includes_batch_(context->attrs().at("include_batch_in_index").b()) {}

 protected:
  StatusOr<WindowShape> ShapeOf(OpKernelContext* context) const {
    return PoolShape(window(), InputSizes(context, 0), /*may_pool_channels=*/false);
  }

  const bool includes_batch_;
};

class MaxPoolWithArgmaxOp final : public ArgmaxOp {
 public:
  using ArgmaxOp::ArgmaxOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const WindowShape shape, context, ShapeOf(context));
    OP_REQUIRES_OK(context, CheckHasMaxima(shape));
    const bool is_narrow = output_type(1) == DT_INT32;
    OP_REQUIRES(context, !is_narrow || input.NumElements() <= std::numeric_limits<int32>::max(),
                errors::InvalidArgument("positions in ", input, " do not fit in int32"));
    Tensor* output = nullptr;
    Tensor* argmax = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape(shape.OutputDims()), &output));
    OP_REQUIRES_OK(context, context->allocate_output(1, output->shape(), &argmax));
    ForEachImageRange(shape, [&](int64_t begin, int64_t end) {
      DispatchType<RealTypes>(input.dtype(), [&]<typename T>() {
        Maxima<T> maxima(shape);
        for (int64_t pixel = begin, i = begin * shape.in_channels; pixel < end; ++pixel) {
          const int64_t image = maxima.Find(input.data<T>(), pixel);
          for (int64_t c = 0; c < shape.in_channels; ++c, ++i) {
            output->data<T>()[i] = maxima.value(c);
            const int64_t position = maxima.position(c) + (includes_batch_ ? image : 0);
            if (is_narrow) {
              argmax->data<int32>()[i] = static_cast<int32>(position);
            } else {
              argmax->data<int64>()[i] = position;
            }
          }
        }
      });
    });
  }
};

class MaxPoolGradWithArgmaxOp final : public ArgmaxOp {
 public:
  using ArgmaxOp::ArgmaxOp;

  void Compute(OpKernelContext* context) override {
    const Tensor& gradient = context->input(1);
    OP_REQUIRES_VALUE(const WindowShape shape, context, ShapeOf(context));
    OP_REQUIRES_OK(context, shape.CheckOutput("the gradient", InputSizes(context, 1)));
    OP_REQUIRES_OK(context, shape.CheckOutput("argmax", InputSizes(context, 2)));
    Tensor* result = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &result));
    SetZero(result);
    if (gradient.NumElements() == 0) return;
    const int64_t image_size = result->NumElements() / shape.batch;
    const int64_t outputs_per_image = gradient.NumElements() / shape.batch;
    OP_REQUIRES_VALUE(Tensor checked, context,
                      CheckedIndices(context, context->input(2),
                                     includes_batch_ ? result->NumElements() : image_size));
    const absl::Span<int64> positions = checked.values<int64>();
    if (!includes_batch_) {
      for (size_t i = 0; i < positions.size(); ++i) {
        positions[i] += static_cast<int64_t>(i) / outputs_per_image * image_size;
      }
    }
    OP_REQUIRES_VALUE(const Updater add, context, Updater::Make(Update::kAdd, gradient.dtype()));
    OP_REQUIRES_OK(context, add.Scatter(gradient, positions, /*run_length=*/1, result));
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolGrad", RealTypes, MaxPoolGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolGradV2", RealTypes, MaxPoolGradOp);
REGISTER_KERNEL_BUILDER(Name("MaxPool3DGrad")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<float>("T")
                            .TypeConstraint<float>("TInput"),
                        MaxPoolGradOp);
REGISTER_KERNEL_BUILDER(
    Name("MaxPool3DGrad").Device(DEVICE_CPU).TypeConstraint("TInput", Float16Types::kDataTypes),
    ViaFloatOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolGradGrad", FloatTypes, MaxPoolGradGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolGradGradV2", FloatTypes, MaxPoolGradGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPool3DGradGrad", FloatTypes, MaxPoolGradGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("AvgPoolGrad", FloatTypes, AvgPoolGradOp<SpreadGradient>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("AvgPool3DGrad", FloatTypes, AvgPoolGradOp<SpreadGradient>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolWithArgmax", RealTypes, MaxPoolWithArgmaxOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("MaxPoolGradWithArgmax", RealTypes, MaxPoolGradWithArgmaxOp);

}  // namespace
}  // namespace graphrun
