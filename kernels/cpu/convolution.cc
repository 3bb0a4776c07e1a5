#include "kernels/cpu/convolution.h"

#include <cstring>

#include "kernels/cpu/depthwise_convolution.h"
#include "kernels/cpu/integer_convolution.h"
#include "kernels/cpu/transposed_convolution.h"
#include "kernels/formulas/binary.h"

namespace graphrun {
namespace {

// Calls `link(input_index, weight_index, output_index)` for each product that these output pixels
// are sums of.
template <typename Link>
void ForEachProduct(const WindowShape& shape, int64_t first_pixel, int64_t end_pixel, Link link) {
  const int64_t group_inputs = shape.in_channels / shape.groups;
  const int64_t group_outputs = shape.out_channels / shape.groups;
  for (int64_t pixel = first_pixel; pixel < end_pixel; ++pixel) {
    Window(shape, pixel).ForEachTap([&](int64_t input_pixel, int64_t tap) {
      for (int64_t in = 0; in < shape.in_channels; ++in) {
        const int64_t first_output = in / group_inputs * group_outputs;
        const int64_t weights = (tap * group_inputs + in % group_inputs) * shape.out_channels;
        for (int64_t out = first_output; out < first_output + group_outputs; ++out) {
          link(input_pixel * shape.in_channels + in, weights + out,
               pixel * shape.out_channels + out);
        }
      }
    });
  }
}

template <typename T>
void AddForward(const WindowShape& shape, const T* input, const T* filter, T* output) {
  ParallelFor(OutputPixels(shape), WorkPerPixel(shape), [&](int64_t begin, int64_t end) {
    ForEachProduct(shape, begin, end, [&](int64_t in, int64_t weight, int64_t out) {
      output[out] = formula::MultiplyAdd(output[out], input[in], filter[weight]);
    });
  });
}

// Windows overlap, so each thread takes whole images.
template <typename T>
void AddBackward(const WindowShape& shape, const T* gradient, const T* filter, T* result) {
  const int64_t pixels = OutputPixels(shape) / shape.batch;
  const double cost = static_cast<double>(pixels) * WorkPerPixel(shape);
  ParallelFor(shape.batch, cost, [&](int64_t begin, int64_t end) {
    ForEachProduct(shape, begin * pixels, end * pixels,
                   [&](int64_t in, int64_t weight, int64_t out) {
                     result[in] = formula::MultiplyAdd(result[in], gradient[out], filter[weight]);
                   });
  });
}

// With stride 1, the input's gradient is a convolution of the output's with the filter turned
// round.
std::optional<WindowShape> Reversed(const WindowShape& shape) {
  const bool is_depthwise = shape.groups == shape.in_channels && DepthwiseConvolution::Suits(shape);
  if (shape.planes || (shape.groups != 1 && !is_depthwise)) return std::nullopt;
  WindowShape reversed = shape;
  std::swap(reversed.in_channels, reversed.out_channels);
  for (WindowAxis& axis : reversed.axes) {
    const int64_t reach = (axis.taps - 1) * axis.dilation;
    if (axis.stride != 1 || axis.pad_before > reach || axis.pad_after > reach) return std::nullopt;
    std::swap(axis.input, axis.output);
    axis.pad_before = reach - axis.pad_before;
    axis.pad_after = reach - axis.pad_after;
  }
  return reversed;
}

// False where none of graphrun's own algorithms suits.
StatusOr<bool> PackAndConvolve(const WindowShape& given, Convolver::Direction direction,
                               const float* source, const float* filter, float* result,
                               BufferPool* scratch) {
  std::optional<WindowShape> shape = given;
  FilterView view = FilterView::OutputsLast(filter, given);
  if (direction == Convolver::Direction::kBackward) {
    if (SuitsTransposedConvolution(given)) {
      TF_RETURN_IF_ERROR(ConvolveTransposed(given, source, filter, result, scratch));
      return true;
    }
    shape = Reversed(given);
    if (!shape) return false;
    view.data += (given.axes[0].taps * given.axes[1].taps - 1) * view.tap_step;
    view.tap_step = -view.tap_step;
    if (given.groups == 1) std::swap(view.input_step, view.output_step);
  }
  const std::optional algorithm = ChooseAlgorithm(*shape, FilterPacking::kAtEachCall);
  if (!algorithm) return false;
  const auto pack = [&](ConvolutionAlgorithm form) -> StatusOr<const float*> {
    Tensor packed;
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, {PackedFloats(form, *shape)}, &packed));
    PackFilter(form, *shape, view, packed.data<float>());
    return packed.data<float>();
  };
  TF_RETURN_IF_ERROR(
      Convolve(*algorithm, *shape, {.source = source, .result = result}, pack, scratch));
  return true;
}

}  // namespace

Status Convolver::Run(const WindowShape& shape, const Tensor& source, const Tensor& filter,
                      Tensor* result, BufferPool* scratch) {
  if (result->NumElements() == 0) return OkStatus();
  if (source.dtype() == DT_FLOAT && onednn::Supports(shape)) {
    TF_ASSIGN_OR_RETURN(const bool is_done,
                        PackAndConvolve(shape, direction_, source.data<float>(),
                                        filter.data<float>(), result->data<float>(), scratch));
    if (is_done) return OkStatus();
    TF_ASSIGN_OR_RETURN(const auto primitive, primitives_.Get(shape, [&] {
      return LibraryConvolution(shape, direction_);
    }));
    Tensor packed;
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_UINT8, {primitive->PackedBytes()}, &packed));
    primitive->Pack(filter.data<float>(), packed.data());
    return primitive->Run(source.data<float>(), packed.data(), result->data<float>(), scratch);
  }
  if (source.dtype() == DT_INT32 && direction_ == Direction::kForward) {
    TF_ASSIGN_OR_RETURN(const bool is_done,
                        ConvolveSmallIntegers(shape, source, filter, result, scratch));
    if (is_done) return OkStatus();
  }

  std::memset(result->data(), 0, result->TotalBytes());
  if (source.NumElements() == 0) return OkStatus();
  DispatchType<ConvolutionTypes>(source.dtype(), [&]<typename T>() {
    const auto add = direction_ == Direction::kForward ? AddForward<T> : AddBackward<T>;
    add(shape, source.data<T>(), filter.data<T>(), result->data<T>());
  });
  return OkStatus();
}

Status FilterCorrelator::Run(const WindowShape& shape, const Tensor& input, const Tensor& gradient,
                             Tensor* result, BufferPool* scratch) {
  if (result->NumElements() == 0) return OkStatus();
  if (input.dtype() == DT_FLOAT && onednn::Supports(shape)) {
    TF_ASSIGN_OR_RETURN(const auto primitive,
                        primitives_.Get(shape, [&] { return LibraryFilterGradient(shape); }));
    return primitive->Run(input.data<float>(), gradient.data<float>(), result->data<float>(),
                          scratch);
  }

  std::memset(result->data(), 0, result->TotalBytes());
  if (input.NumElements() == 0) return OkStatus();
  DispatchType<FloatTypes>(input.dtype(), [&]<typename T>() {
    const T* const x = input.data<T>();
    const T* const dy = gradient.data<T>();
    T* const sums = result->data<T>();
    ForEachProduct(shape, 0, OutputPixels(shape), [=](int64_t in, int64_t weight, int64_t out) {
      sums[weight] += x[in] * dy[out];
    });
  });
  return OkStatus();
}

}  // namespace graphrun
