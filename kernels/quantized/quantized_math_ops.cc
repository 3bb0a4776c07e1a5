// Arithmetic on quantised tensors. Codes are widened to int32, and go through the usual engines.
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "kernels/cpu/matrix_product.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/function_kernel.h"
#include "kernels/nn/centered_convolution.h"
#include "kernels/nn/window_op.h"
#include "kernels/quantized/quantized_range.h"
#include "kernels/scalars.h"
#include "kernels/type_dispatch.h"
#include "ops/array/reshape_shapes.h"
#include "ops/shape_algebra.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

constexpr Codes kWideCodes = {INT32_MIN, INT32_MAX};

// The int32 tensor of `first + code * step` for the quint8 `codes`, saturated.
StatusOr<Tensor> Widen(OpKernelContext* context, const Tensor& codes, double first, double step) {
  std::array<int32, 256> table{};
  for (int code = 0; code < std::ssize(table); ++code)
    table[code] = kWideCodes.Clamp(first + code * step);
  Tensor widened;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT32, codes.shape(), &widened));
  absl::c_transform(codes.values<quint8>(), widened.data<int32>(),
                    [&](quint8 code) { return table[code.value]; });
  return widened;
}

// Inputs 0 and 1, each as the number of its steps from zero. Writes the range of their products.
StatusOr<std::array<Tensor, 2>> ReadFactors(OpKernelContext* context) {
  std::array<Tensor, 2> factors;
  float step = 1;
  for (int i = 0; i < 2; ++i) {
    TF_ASSIGN_OR_RETURN(const QuantizedRange range,
                        QuantizedRange::Read(context, 2 + 2 * i, DT_QUINT8));
    TF_ASSIGN_OR_RETURN(factors[i], Widen(context, context->input(i), -range.CodeOf(0), 1));
    step *= range.Step();
  }
  const QuantizedRange products = {kWideCodes, step * static_cast<float>(kWideCodes.lowest),
                                   step * static_cast<float>(kWideCodes.highest)};
  TF_RETURN_IF_ERROR(products.Write(context));
  return factors;
}

class QuantizedConvOp final : public WindowOp {
 public:
  explicit QuantizedConvOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Convolve(context)); }

 private:
  Status Convolve(OpKernelContext* context) {
    TF_ASSIGN_OR_RETURN(
        const WindowShape shape,
        ConvolutionShape(window(), InputSizes(context, 0), context->input(1).shape().dim_sizes()));
    TF_ASSIGN_OR_RETURN(const auto factors, ReadFactors(context));
    Tensor sums;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT32, TensorShape(shape.OutputDims()), &sums));
    TF_RETURN_IF_ERROR(ConvolveCentered(&convolver_, window().padding, shape, factors[0],
                                        factors[1], &sums, StepOf(context).buffer_pool()));
    return SetConvertedOutput(context, 0, sums);
  }

  Convolver convolver_{Convolver::Direction::kForward};
};

Status QuantizedMatMul(OpKernelContext* context) {
  const MatMulAttrs attrs = MatMulAttrs::Parse(context->op_kernel().node());
  TF_ASSIGN_OR_RETURN(const MatMulShape shape,
                      ProductShape(attrs, context->input(0).shape().dim_sizes(),
                                   context->input(1).shape().dim_sizes()));
  TF_ASSIGN_OR_RETURN(const auto factors, ReadFactors(context));
  TF_ASSIGN_OR_RETURN(Tensor * product, NewFilledOutput(context, 0, shape.OutputDims()));
  if (product->NumElements() == 0 || shape.depth == 0) return OkStatus();
  if (attrs.transpose_a || attrs.transpose_b) {
    MultiplyMatrices(DT_INT32, attrs, shape, factors[0].data(), factors[1].data(), product->data());
    return OkStatus();
  }
  Tensor sums;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT32, product->shape(), &sums));
  TF_RETURN_IF_ERROR(Convolver(Convolver::Direction::kForward)
                         .Run(ProductAsConvolution(shape.rows, shape.depth, shape.columns),
                              factors[0], factors[1], &sums, StepOf(context).buffer_pool()));
  CopyElements(DT_INT32, sums.data(), product->data(), sums.NumElements());
  return OkStatus();
}

StatusOr<Tensor> BroadcastCodes(OpKernelContext* context, const Tensor& codes,
                                const TensorShape& shape) {
  if (codes.shape() == shape) return codes;
  Tensor broadcast;
  TF_RETURN_IF_ERROR(context->allocate_temp(codes.dtype(), shape, &broadcast));
  CopyFromView(codes, StridedView(codes.shape()).BroadcastTo(shape.dim_sizes()), &broadcast);
  return broadcast;
}

Status QuantizedMul(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      BroadcastShapes(context->input(0).shape(), context->input(1).shape()));
  TF_ASSIGN_OR_RETURN(const auto factors, ReadFactors(context));
  TF_ASSIGN_OR_RETURN(Tensor * product, NewOutput(context, 0, shape));
  TF_ASSIGN_OR_RETURN(const Tensor x, BroadcastCodes(context, factors[0], product->shape()));
  TF_ASSIGN_OR_RETURN(const Tensor y, BroadcastCodes(context, factors[1], product->shape()));
  std::ranges::transform(x.values<int32>(), y.values<int32>(), product->data<qint32>(),
                         [](int64_t a, int64_t b) { return static_cast<int32>(a * b); });
  return OkStatus();
}

// An input in the codes of the sum's range, broadcast to the sum's shape.
StatusOr<Tensor> ReadTerm(OpKernelContext* context, int index, const QuantizedRange& from,
                          const QuantizedRange& to, const TensorShape& shape) {
  const Tensor& codes = context->input(index);
  double first = to.CodeOf(from.ValueOf(0));
  double step = to.CodeOf(from.ValueOf(1)) - first;
  // One of two single elements, or the only one, is converted exactly rather than by whole steps.
  if (codes.NumElements() == 1 && (index == 0 || context->input(0).NumElements() != 1)) {
    first = to.CodeOf(from.ValueOf(*codes.data<quint8>()));
    step = 0;
  }
  TF_ASSIGN_OR_RETURN(const Tensor widened, Widen(context, codes, first, step));
  return BroadcastCodes(context, widened, shape);
}

Status QuantizedAdd(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      BroadcastShapes(context->input(0).shape(), context->input(1).shape()));
  TF_ASSIGN_OR_RETURN(const QuantizedRange x_range, QuantizedRange::Read(context, 2, DT_QUINT8));
  TF_ASSIGN_OR_RETURN(const QuantizedRange y_range, QuantizedRange::Read(context, 4, DT_QUINT8));
  constexpr float kHeadroom = 1 << 14;
  const float limit = kHeadroom * std::max(std::abs(std::min(x_range.min, y_range.min)),
                                           std::abs(std::max(x_range.max, y_range.max)));
  const QuantizedRange range = {kWideCodes, -limit, limit};
  TF_ASSIGN_OR_RETURN(Tensor * sum, NewOutput(context, 0, shape));
  TF_ASSIGN_OR_RETURN(const Tensor x, ReadTerm(context, 0, x_range, range, sum->shape()));
  TF_ASSIGN_OR_RETURN(const Tensor y, ReadTerm(context, 1, y_range, range, sum->shape()));
  std::ranges::transform(x.values<int32>(), y.values<int32>(), sum->data<qint32>(),
                         [](int64_t a, int64_t b) { return static_cast<int32>(a + b); });
  return range.Write(context);
}

// Keeps the values within 0 and `limit`, if there is one.
Status RectifyCodes(OpKernelContext* context, std::optional<float> limit) {
  const DataType dtype = context->input(0).dtype();
  if (dtype != context->expected_output_dtype(0)) {
    return errors::InvalidArgument("out_type must be ", dtype, ", like Tinput");
  }
  TF_ASSIGN_OR_RETURN(const QuantizedRange range,
                      QuantizedRange::Read(context, context->num_inputs() - 2, dtype));
  const int32 floor = range.codes.Clamp(range.CodeOf(0));
  const int32 ceiling = range.codes.Clamp(limit ? range.CodeOf(*limit) : HUGE_VAL);
  TF_ASSIGN_OR_RETURN(Tensor codes, ConvertedTo(context, context->input(0), DT_INT32));
  for (int32& code : codes.values<int32>()) code = std::min(std::max(code, floor), ceiling);
  TF_RETURN_IF_ERROR(SetConvertedOutput(context, 0, codes));
  return range.Write(context);
}

Status QuantizedRelu(OpKernelContext* context) { return RectifyCodes(context, std::nullopt); }
Status QuantizedRelu6(OpKernelContext* context) { return RectifyCodes(context, 6.0F); }

Status QuantizedReluX(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(ExpectLenientScalar("max_value", context->input(1).shape()));
  return RectifyCodes(context, *context->input(1).data<float>());
}

// For ops that only pick, average or move codes.
Status ForwardRange(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const QuantizedRange range,
                      QuantizedRange::Read(context, context->num_inputs() - 2, DT_QUINT8));
  return range.Write(context);
}

template <bool kAverages>
class QuantizedPoolOp final : public WindowOp {
 public:
  explicit QuantizedPoolOp(OpKernelConstruction* context) : WindowOp(context) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const WindowShape shape, context,
                      PoolShape(window(), InputSizes(context, 0), /*may_pool_channels=*/false));
    OP_REQUIRES_OK(context, ForwardRange(context));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape.OutputDims()));
    if (output->NumElements() == 0) return;
    DispatchType<TypeList<quint8, qint8>>(output->dtype(), [&]<typename T>() {
      if constexpr (kAverages) {
        TakeMeans(shape, context->input(0).data<T>(), output->data<T>());
      } else {
        TakeMaxima(shape, context->input(0).data<T>(), output->data<T>());
      }
    });
  }

 private:
  // A mean is rounded towards code 0.
  template <typename T>
  static void TakeMeans(const WindowShape& shape, const T* input, T* output) {
    const int64_t channels = shape.in_channels;
    std::vector<int64_t> sums;
    for (int64_t pixel = 0; pixel < OutputPixels(shape); ++pixel) {
      const Window window(shape, pixel);
      sums.assign(channels, 0);
      window.ForEachTap([&](int64_t input_pixel, int64_t /*tap*/) {
        for (int64_t c = 0; c < channels; ++c) sums[c] += input[input_pixel * channels + c].value;
      });
      const int64_t count = std::max<int64_t>(window.size(), 1);
      for (const int64_t sum : sums) *output++ = static_cast<decltype(T::value)>(sum / count);
    }
  }

  template <typename T>
  static void TakeMaxima(const WindowShape& shape, const T* input, T* output) {
    const int64_t channels = shape.in_channels;
    for (int64_t pixel = 0; pixel < OutputPixels(shape); ++pixel) {
      T* const maxima = output + pixel * channels;
      std::fill_n(maxima, channels, std::numeric_limits<decltype(T::value)>::lowest());
      Window(shape, pixel).ForEachTap([&](int64_t input_pixel, int64_t /*tap*/) {
        for (int64_t c = 0; c < channels; ++c) {
          maxima[c] = std::max(maxima[c].value, input[input_pixel * channels + c].value);
        }
      });
    }
  }
};

Status QuantizedReshape(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, ReshapeShape(input.shape(), context->input(1)));
  TF_RETURN_IF_ERROR(shape.ToTensorShape().Validate());
  context->set_output(0, input.Reshaped(shape.ToTensorShape()));
  return ForwardRange(context);
}

constexpr DataType kActivationTypes[] = {DT_QUINT8, DT_QINT32};

REGISTER_KERNEL_BUILDER(Name("QuantizedConv2D")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<quint8>("Tinput")
                            .TypeConstraint<quint8>("Tfilter")
                            .TypeConstraint<qint32>("out_type"),
                        QuantizedConvOp);
REGISTER_KERNEL_BUILDER(Name("QuantizedMatMul")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<quint8>("T1")
                            .TypeConstraint<quint8>("T2")
                            .TypeConstraint<qint32>("Toutput"),
                        FunctionKernel<QuantizedMatMul>);
REGISTER_KERNEL_BUILDER(Name("QuantizedAdd")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<quint8>("T1")
                            .TypeConstraint<quint8>("T2")
                            .TypeConstraint<qint32>("Toutput"),
                        FunctionKernel<QuantizedAdd>);
REGISTER_KERNEL_BUILDER(Name("QuantizedMul")
                            .Device(DEVICE_CPU)
                            .TypeConstraint<quint8>("T1")
                            .TypeConstraint<quint8>("T2")
                            .TypeConstraint<qint32>("Toutput"),
                        FunctionKernel<QuantizedMul>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedRelu").Device(DEVICE_CPU).TypeConstraint("Tinput", kActivationTypes),
    FunctionKernel<QuantizedRelu>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedRelu6").Device(DEVICE_CPU).TypeConstraint("Tinput", kActivationTypes),
    FunctionKernel<QuantizedRelu6>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedReluX").Device(DEVICE_CPU).TypeConstraint("Tinput", kActivationTypes),
    FunctionKernel<QuantizedReluX>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedMaxPool").Device(DEVICE_CPU).TypeConstraint("T", {DT_QUINT8, DT_QINT8}),
    QuantizedPoolOp</*kAverages=*/false>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedAvgPool").Device(DEVICE_CPU).TypeConstraint("T", {DT_QUINT8, DT_QINT8}),
    QuantizedPoolOp</*kAverages=*/true>);
REGISTER_KERNEL_BUILDER(
    Name("QuantizedReshape").Device(DEVICE_CPU).TypeConstraint("T", QuantizedTypes()),
    FunctionKernel<QuantizedReshape>);

}  // namespace
}  // namespace graphrun
