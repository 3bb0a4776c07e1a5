// The GPU kernels of 2-D convolution, plain and depthwise, and of its gradients.
#include <algorithm>

#include "kernels/cpu/pad.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/gpu/epilogue.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/gpu/windows.h"
#include "kernels/nn/conv_ops.h"
#include "kernels/nn/packed_ops.h"
#include "runtime/core/memory_space.h"
#include "runtime/core/precision.h"
#include "runtime/core/weight_cache.h"
#include "runtime/registry/kernel_environment.h"

namespace graphrun::gpu {
namespace {

// A filter as a matrix with a column for each output channel. The library wants its transpose.
StridedView OutputsFirst(const Tensor& filter, int64_t out_channels) {
  return StridedView({filter.NumElements() / out_channels, out_channels}).Move(1, 0);
}

Tensor LibraryFilter(Gpu* gpu, const Tensor& filter, int64_t out_channels) {
  Tensor transposed = OrThrow(AllocateIn(gpu, DT_FLOAT, {filter.NumElements()}));
  if (filter.NumElements() > 0)
    CopyFromView(filter, OutputsFirst(filter, out_channels), &transposed);
  return transposed;
}

// One convolution, with images whose channels are last. The library pads both sides alike, and by
// less than the window, so any more padding is written into a larger image.
class Convolver {
 public:
  Convolver(OpKernelContext* context, const WindowShape& shape, bool may_use_tf32 = false)
      : context_(context),
        shape_(shape),
        may_use_tf32_(may_use_tf32),
        image_sizes_(shape.InputDims()) {
    for (int i = 0; i < 2; ++i) {
      const WindowAxis& axis = shape.axes[i];
      padding_[i] = std::min({axis.pad_before, axis.pad_after, (axis.taps - 1) * axis.dilation});
      margins_[i + 1] = axis.pad_before - padding_[i];
      image_sizes_[i + 1] += axis.pad_before + axis.pad_after - 2 * padding_[i];
    }
  }

  void Forward(const Tensor& input, const Tensor& library_filter, Tensor* output) const {
    if (IsTrivial(input, library_filter, output)) return;
    Call(Convolution::Result::kOutput, Padded(input), library_filter, *output);
  }

  void InputGradient(const Tensor& library_filter, const Tensor& gradient, Tensor* result) const {
    if (IsTrivial(library_filter, gradient, result)) return;
    const Tensor image = IsPadded() ? NewImage() : *result;
    Call(Convolution::Result::kInputGradient, image, library_filter, gradient);
    if (!IsPadded()) return;
    StridedView inside(image.shape());
    for (const int axis : {1, 2}) inside.Slice(axis, margins_[axis], result->dim_size(axis));
    CopyFromView(image, inside, result);
  }

  void FilterGradient(const Tensor& input, const Tensor& gradient, Tensor* result) const {
    if (IsTrivial(input, gradient, result)) return;
    const Tensor transposed = NewScratch(context_, DT_FLOAT, {result->NumElements()});
    Call(Convolution::Result::kFilterGradient, Padded(input), transposed, gradient);
    CopyToView(transposed, result, OutputsFirst(*result, shape_.out_channels));
  }

 private:
  // Where a tensor is empty, sets the result to zeros.
  static bool IsTrivial(const Tensor& a, const Tensor& b, Tensor* result) {
    if (a.NumElements() > 0 && b.NumElements() > 0 && result->NumElements() > 0) return false;
    FillView(nullptr, result, StridedView(result->shape()));
    return true;
  }

  bool IsPadded() const { return image_sizes_ != shape_.InputDims(); }
  Tensor NewImage() const { return NewScratch(context_, DT_FLOAT, TensorShape(image_sizes_)); }

  Tensor Padded(const Tensor& input) const {
    if (!IsPadded()) return input;
    Tensor image = NewImage();
    PadTensor(input, margins_, nullptr, &image);
    return image;
  }

  void Call(Convolution::Result result, const Tensor& image, const Tensor& filter,
            const Tensor& output) const {
    for (const Tensor* tensor : {&image, &filter, &output}) LibraryInt(tensor->NumElements());
    Convolution convolution{result, LibraryInt(shape_.batch), LibraryInt(shape_.in_channels),
                            LibraryInt(shape_.out_channels), LibraryInt(shape_.groups)};
    for (int i = 0; i < 2; ++i) {
      const WindowAxis& axis = shape_.axes[i];
      convolution.axes[i] = {LibraryInt(image_sizes_[i + 1]), LibraryInt(axis.output),
                             LibraryInt(axis.taps),           LibraryInt(axis.stride),
                             LibraryInt(axis.dilation),       LibraryInt(padding_[i])};
    }
    convolution.may_use_tf32 = may_use_tf32_;
    OrThrow(BackendOf(context_).Convolve(convolution, Elements<float>(image),
                                         Elements<float>(filter), Elements<float>(output)));
  }

  OpKernelContext* context_;
  const WindowShape& shape_;
  bool may_use_tf32_;
  Dims image_sizes_;        // With the margins.
  Dims margins_ = Dims(4);  // Before the input, on each axis.
  std::array<int64_t, 2> padding_{};
};

struct ForwardEngine {
  static Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& input,
                    const Tensor& filter, Tensor* output) {
    const Tensor transposed = LibraryFilter(context->op_kernel().gpu(), filter, shape.out_channels);
    Convolver(context, shape).Forward(input, transposed, output);
    return OkStatus();
  }
};

struct InputGradientEngine {
  static Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& gradient,
                    const Tensor& filter, Tensor* result) {
    const Tensor transposed = LibraryFilter(context->op_kernel().gpu(), filter, shape.out_channels);
    Convolver(context, shape).InputGradient(transposed, gradient, result);
    return OkStatus();
  }
};

struct FilterGradientEngine {
  static Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& input,
                    const Tensor& gradient, Tensor* result) {
    Convolver(context, shape).FilterGradient(input, gradient, result);
    return OkStatus();
  }
};

// Only one form of the filter stays in memory.
class PackedConvolutionEngine {
 public:
  PackedConvolutionEngine(const AttrMap& attrs, const KernelEnvironment& environment)
      : epilogue_(attrs, environment.gpu),
        is_reduced_(static_cast<Precision>(attrs.at("precision").i()) != Precision::kFloat32) {
    const PlainWeights plain(attrs);
    const int64_t out_channels = std::ssize(attrs.at("bias").floats());
    const DimsView sizes = plain.stored().shape().dim_sizes();
    is_depthwise_ = sizes[sizes.size() - 2] == 1 && attrs.at("channels").i() == out_channels;
    const auto upload = [&]() -> StatusOr<Tensor> {
      TF_ASSIGN_OR_RETURN(const Tensor on_host, plain.LoadInOrder());
      TF_ASSIGN_OR_RETURN(const Tensor filter, CopiedTo(environment.gpu, on_host));
      return is_depthwise_ ? filter : LibraryFilter(environment.gpu, filter, out_channels);
    };
    filter_ = OrThrow(environment.weights->FindOrCreate(
        plain.id().With(is_depthwise_ ? "outputs last" : "outputs first"), upload));
    plain.Discard();
  }

  Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& source,
             const Tensor* addend, const TensorShape& output_shape) const {
    Tensor* const output = NewOutput(context, 0, output_shape);
    if (output->NumElements() == 0) return OkStatus();
    Backend& gpu = BackendOf(context);
    if (is_depthwise_) {
      ConvolveDepthwise(gpu, shape, source, *filter_, epilogue_.FinisherFor(addend, output));
    } else if (IsFasterAsProduct(gpu, shape)) {
      const Epilogue::Weights weights{
          .values = *filter_, .is_transposed = true, .may_use_tf32 = is_reduced_};
      epilogue_.ApplyToProduct(gpu, Patches(gpu, shape, source), weights, addend, output);
    } else {
      Convolver(context, shape, is_reduced_).Forward(source, *filter_, output);
      epilogue_.Apply(gpu, addend, output);
    }
    return OkStatus();
  }

 private:
  // As measured on an H100. Patches that fit in its cache are nearly free. Larger ones pay only in
  // true float32, for which cuDNN transposes the images, and only if each is used many times.
  bool IsFasterAsProduct(const Backend& gpu, const WindowShape& shape) const {
    constexpr int64_t kCachedElements = 8 << 20;
    constexpr int64_t kMostElements = 128 << 20;
    constexpr int64_t kManyChannels = 128;
    if (shape.groups != 1 || filter_->NumElements() == 0) return false;
    const int64_t depth = filter_->NumElements() / shape.out_channels;
    const bool large_ones_pay = !gpu.UsesTf32(is_reduced_) && shape.out_channels >= kManyChannels;
    return IsPointwise(shape) ||
           OutputPixels(shape) <= (large_ones_pay ? kMostElements : kCachedElements) / depth;
  }

  Epilogue epilogue_;
  bool is_reduced_;
  bool is_depthwise_ = false;
  SharedTensor filter_;
};

#define REGISTER_CONVOLUTION(builder, ...) REGISTER_GPU_FLOAT_KERNEL(builder, "T", __VA_ARGS__)
REGISTER_CONVOLUTION(Name("Conv2D"), ConvOp<ConvolutionShape, ForwardEngine>);
REGISTER_CONVOLUTION(Name("DepthwiseConv2dNative"), ConvOp<DepthwiseShape, ForwardEngine>);
REGISTER_CONVOLUTION(Name("Conv2DBackpropInput").HostMemory("input_sizes"),
                     ConvBackpropInputOp<ConvolutionShape, InputGradientEngine>);
REGISTER_CONVOLUTION(Name("DepthwiseConv2dNativeBackpropInput").HostMemory("input_sizes"),
                     ConvBackpropInputOp<DepthwiseShape, InputGradientEngine>);
REGISTER_CONVOLUTION(Name("Conv2DBackpropFilter").HostMemory("filter_sizes"),
                     ConvBackpropFilterOp<ConvolutionShape, FilterGradientEngine>);
REGISTER_CONVOLUTION(Name("DepthwiseConv2dNativeBackpropFilter").HostMemory("filter_sizes"),
                     ConvBackpropFilterOp<DepthwiseShape, FilterGradientEngine>);
#undef REGISTER_CONVOLUTION
REGISTER_KERNEL_BUILDER(Name("_PackedConvolution").Device(DEVICE_GPU).HostMemory("margins"),
                        PackedConvolutionOp<PackedConvolutionEngine>);

}  // namespace
}  // namespace graphrun::gpu
