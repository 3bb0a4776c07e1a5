// Fourier transforms over the last one, two or three axes, or over any. They compute in
// complex128, an axis at a time.
#include "absl/algorithm/container.h"
#include "kernels/cpu/fourier.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/shape_algebra.h"
#include "ops/signal/signal_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

enum class Direction { kForward, kInverse };

// One transform of `length` values along an axis. It reads the first `read` values there, with
// zeros for those that are missing, and keeps the first `kept` results. Values that it does not
// read mirror those that it does.
struct AxisPass {
  int axis;
  int64_t length;
  int64_t read;
  int64_t kept;
};

StatusOr<Tensor> TransformAxis(OpKernelContext* context, const Tensor& input, const AxisPass& pass,
                               Direction direction) {
  if (pass.length > FourierTransform::kMaxLength) {
    return errors::InvalidArgument("a transform of ", pass.length, " values is above the limit of ",
                                   FourierTransform::kMaxLength);
  }
  TensorShape shape = input.shape();
  shape.set_dim(pass.axis, pass.kept);
  Tensor result;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_COMPLEX128, shape, &result));
  const int64_t stride = StrideOf(input, pass.axis);
  const int64_t given = std::min(pass.read, input.dim_size(pass.axis));
  const auto transform_lines = [&](int64_t begin, int64_t end) {
    FourierTransform transform(pass.length);
    std::vector<complex128> line(pass.length);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t outer = i / stride * stride;
      const complex128* const from =
          input.data<complex128>() + outer * input.dim_size(pass.axis) + i % stride;
      for (int64_t j = 0; j < given; ++j) line[j] = from[j * stride];
      std::fill(line.begin() + given, line.begin() + pass.read, 0);
      for (int64_t j = pass.read; j < pass.length; ++j) line[j] = std::conj(line[pass.length - j]);
      if (direction == Direction::kForward) {
        transform.Forward(line.data());
      } else {
        transform.Inverse(line.data());
      }
      complex128* const to = result.data<complex128>() + outer * pass.kept + i % stride;
      for (int64_t j = 0; j < pass.kept; ++j) to[j * stride] = line[j];
    }
  };
  ParallelFor(result.NumElements() / pass.kept, FourierTransform::Cycles(pass.length),
              transform_lines);
  return result;
}

Status Transform(OpKernelContext* context, const SymbolicShape& shape,
                 const std::vector<AxisPass>& passes, Direction direction) {
  if (context->input(0).NumElements() == 0 || shape.ToTensorShape().num_elements() == 0) {
    return NewFilledOutput(context, 0, shape).status();
  }
  TF_ASSIGN_OR_RETURN(Tensor values, ConvertedTo(context, context->input(0), DT_COMPLEX128));
  for (const AxisPass& pass : passes) {
    TF_ASSIGN_OR_RETURN(values, TransformAxis(context, values, pass, direction));
  }
  return SetConvertedOutput(context, 0, values);
}

std::vector<AxisPass> PassesOverLastAxes(const Tensor& input, DimsView lengths) {
  std::vector<AxisPass> passes;
  int axis = input.dims() - static_cast<int>(lengths.size());
  for (const int64_t length : lengths) passes.push_back({axis++, length, length, length});
  return passes;
}

// For a real signal. The last axis has its symmetry only while the other axes hold the signal, not
// its spectrum.
void UseSymmetry(Direction direction, std::vector<AxisPass>* passes) {
  AxisPass& last = passes->back();
  if (direction == Direction::kInverse) {
    last.read = HalfSpectrumSize(last.length);
  } else {
    last.kept = HalfSpectrumSize(last.length);
    absl::c_reverse(*passes);
  }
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
    passes.push_back({axis < 0 ? axis + input.dims() : axis, *length, *length, *length});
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
