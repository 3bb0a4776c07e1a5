// Fourier transforms over the last one, two or three axes, or over any, an axis at a time.
#include "absl/algorithm/container.h"
#include "kernels/cpu/fourier.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/type_dispatch.h"
#include "ops/shape_algebra.h"
#include "ops/signal/signal_shapes.h"

namespace graphrun {
namespace {

enum class Direction { kForward, kInverse };

struct AxisPass {
  int axis;
  int64_t length;
  bool is_real = false;  // Of the signal.
};

DataType WorkingType(bool is_double, bool is_real) {
  if (is_real) return is_double ? DT_DOUBLE : DT_FLOAT;
  return is_double ? DT_COMPLEX128 : DT_COMPLEX64;
}

bool HasDoubles(DataType dtype) { return dtype == DT_DOUBLE || dtype == DT_COMPLEX128; }

Status Transform(OpKernelContext* context, const SymbolicShape& shape,
                 const std::vector<AxisPass>& passes, Direction direction) {
  if (context->input(0).NumElements() == 0 || shape.ToTensorShape().num_elements() == 0) {
    return NewFilledOutput(context, 0, shape).status();
  }
  const DataType wanted = context->expected_output_dtype(0);
  const bool is_double = HasDoubles(context->input_dtype(0)) || HasDoubles(wanted);
  const bool is_inverse = direction == Direction::kInverse;
  Tensor values = context->input(0);
  for (const AxisPass& pass : passes) {
    if (pass.length > FourierLines::kMaxLength) {
      return errors::InvalidArgument("a transform of ", pass.length,
                                     " values is above the limit of ", FourierLines::kMaxLength);
    }
    TF_ASSIGN_OR_RETURN(
        const Tensor input,
        ConvertedTo(context, values, WorkingType(is_double, pass.is_real && !is_inverse)));
    const FourierLines lines = {.length = pass.length,
                                .is_inverse = is_inverse,
                                .is_real = pass.is_real,
                                .outer = CountElements(input, 0, pass.axis),
                                .input_size = input.dim_size(pass.axis),
                                .inner = StrideOf(input, pass.axis)};
    TensorShape next = input.shape();
    next.set_dim(pass.axis, lines.output_size());
    const DataType dtype = WorkingType(is_double, pass.is_real && is_inverse);
    const bool is_result = &pass == &passes.back() && dtype == wanted;
    Tensor* output = &values;
    TF_RETURN_IF_ERROR(is_result ? context->allocate_output(0, next, &output)
                                 : context->allocate_temp(dtype, next, output));
    DispatchType<FloatTypes>(WorkingType(is_double, /*is_real=*/true), [&]<typename T>() {
      TransformLines(lines, static_cast<const T*>(input.data()), static_cast<T*>(output->data()));
    });
    if (is_result) return OkStatus();
  }
  return SetConvertedOutput(context, 0, values);
}

std::vector<AxisPass> PassesOverLastAxes(const Tensor& input, DimsView lengths) {
  std::vector<AxisPass> passes;
  int axis = input.dims() - static_cast<int>(lengths.size());
  for (const int64_t length : lengths) passes.push_back({axis++, length});
  return passes;
}

// For a real signal. The last axis has its symmetry only while the other axes hold the signal, not
// its spectrum.
void UseSymmetry(Direction direction, std::vector<AxisPass>* passes) {
  passes->back().is_real = true;
  if (direction == Direction::kForward) absl::c_reverse(*passes);
}

template <int kRank, Direction kDirection>
Status ComplexTransform(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input.shape(), kRank));
  return Transform(context, input.shape(),
                   PassesOverLastAxes(input, input.shape().dim_sizes().last(kRank)), kDirection);
}

template <int kRank, Direction kDirection>
Status RealTransform(OpKernelContext* context) {
  constexpr bool kIsInverse = kDirection == Direction::kInverse;
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      RealTransformShape(input.shape(), context->input(1), kRank, kIsInverse));
  std::vector<AxisPass> passes = PassesOverLastAxes(input, IntegerValues(context->input(1)));
  UseSymmetry(kDirection, &passes);
  return Transform(context, shape, passes, kDirection);
}

template <Direction kDirection, RealSide kRealSide>
Status AxesTransform(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      AxesTransformShape(input.shape(), context->input(1), context->input(2), kRealSide));
  std::vector<AxisPass> passes;
  const int32* length = context->input(1).data<int32>();
  for (const int32 axis : context->input(2).values<int32>()) {
    passes.push_back({axis < 0 ? axis + input.dims() : axis, *length});
    ++length;
  }
  if (kRealSide != RealSide::kNeither) UseSymmetry(kDirection, &passes);
  return Transform(context, shape, passes, kDirection);
}

template <int kRank>
bool RegisterTransforms(const char* fft, const char* ifft, const char* rfft, const char* irfft) {
  return FunctionKernel<ComplexTransform<kRank, Direction::kForward>>::Register({fft}) &&
         FunctionKernel<ComplexTransform<kRank, Direction::kInverse>>::Register({ifft}) &&
         FunctionKernel<RealTransform<kRank, Direction::kForward>>::Register({rfft}) &&
         FunctionKernel<RealTransform<kRank, Direction::kInverse>>::Register({irfft});
}

[[maybe_unused]] const bool kRegistered =
    RegisterTransforms<1>("FFT", "IFFT", "RFFT", "IRFFT") &&
    RegisterTransforms<2>("FFT2D", "IFFT2D", "RFFT2D", "IRFFT2D") &&
    RegisterTransforms<3>("FFT3D", "IFFT3D", "RFFT3D", "IRFFT3D");

REGISTER_CPU_FUNCTION((AxesTransform<Direction::kForward, RealSide::kNeither>), "FFTND");
REGISTER_CPU_FUNCTION((AxesTransform<Direction::kInverse, RealSide::kNeither>), "IFFTND");
REGISTER_CPU_FUNCTION((AxesTransform<Direction::kForward, RealSide::kInput>), "RFFTND");
REGISTER_CPU_FUNCTION((AxesTransform<Direction::kInverse, RealSide::kOutput>), "IRFFTND");

}  // namespace
}  // namespace graphrun
