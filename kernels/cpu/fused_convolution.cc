#include "kernels/cpu/fused_convolution.h"

#include "kernels/cpu/convolution.h"
#include "kernels/cpu/depthwise_convolution.h"
#include "kernels/cpu/sliding_window.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// None for a program that does more.
std::optional<Clamp> AsClamp(const ElementwiseProgram& program) {
  if (program.instructions.empty()) return Clamp();
  if (program.instructions.size() > 2) return std::nullopt;
  if (program.instructions.back().opcode == Opcode::kRelu) return Clamp{0};
  if (program.instructions.back().opcode == Opcode::kRelu6) return Clamp{0, 6};
  return std::nullopt;
}

// For an algorithm that computes the product alone.
void AddBiasAndFinish(const WindowShape& shape, const ConvolutionOperands& operands) {
  const int64_t channels = shape.out_channels;
  ParallelFor(OutputPixels(shape), static_cast<double>(channels), [&](int64_t begin, int64_t end) {
    constexpr int64_t kFloatsInCache = 4096;
    for (const int64_t step = CeilDivide(kFloatsInCache, channels); begin < end; begin += step) {
      const int64_t count = std::min(step, end - begin) * channels;
      float* const values = operands.result + begin * channels;
      for (int64_t i = 0; i < count; i += channels) {
        vector_math::Add({values + i}, {operands.bias}, values + i, channels);
      }
      operands.Finish(begin * channels, count);
    }
  });
}

}  // namespace

FusedConvolution::FusedConvolution(const AttrMap& attrs, const KernelEnvironment& environment)
    : filter_(attrs, environment.weights),
      bias_(attrs.at("bias").floats().begin(), attrs.at("bias").floats().end()) {
  if (const auto precision = static_cast<Precision>(attrs.at("precision").i());
      precision != Precision::kFloat32) {
    reduced_.emplace(reduced::Format::For(precision), attrs, environment.weights);
  }
  const ElementwiseProgram program = ElementwiseProgram::FromAttrs(attrs);
  if (const std::optional<Clamp> clamp = AsClamp(program)) {
    activation_.clamp = *clamp;
  } else {
    activation_.program = &program_.emplace(program);
  }
}

Status FusedConvolution::Run(OpKernelContext* context, const WindowShape& shape,
                             const Tensor& source, const Tensor* addend,
                             const TensorShape& output_shape) {
  ConvolutionOperands operands = Operands();
  if (reduced_) {
    TF_ASSIGN_OR_RETURN(operands.filter, reduced_->For(shape));
  }
  const bool is_reduced = operands.filter != nullptr;
  const std::optional algorithm =
      is_reduced ? ConvolutionAlgorithm::kDirect : filter_.Choose(shape);
  operands.source = source.data<float>();
  operands.addend = addend != nullptr ? addend->data<float>() : nullptr;
  Tensor* output = nullptr;
  if (addend != nullptr && algorithm == ConvolutionAlgorithm::kDirect) {
    TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output({1}, 0, output_shape, &output));
  } else {
    TF_RETURN_IF_ERROR(context->allocate_output(0, output_shape, &output));
  }
  if (output->NumElements() == 0) return OkStatus();
  operands.result = output->data<float>();
  StepOf(context).run()->multiply_adds += MultiplyAddsOf(shape);
  BufferPool* const scratch = StepOf(context).buffer_pool();
  if (is_reduced) return DirectConvolution(shape, reduced_->format()).Run(operands, scratch);
  if (algorithm) {
    const auto filter = [&](ConvolutionAlgorithm form) { return filter_.For(form, shape); };
    return Convolve(*algorithm, shape, operands, filter, scratch);
  }
  TF_RETURN_IF_ERROR(ConvolveWithLibrary(shape, source, output, scratch));
  AddBiasAndFinish(shape, operands);
  return OkStatus();
}

StatusOr<bool> FusedConvolution::TryAfter(FusedConvolution* producer,
                                          const WindowShape& producer_shape,
                                          OpKernelContext* context, const WindowShape& shape) {
  constexpr auto kFirst = ConvolutionAlgorithm::kDirect;
  constexpr auto kSecond = ConvolutionAlgorithm::kDepthwise;
  if (producer->filter_.Choose(producer_shape) != kFirst || filter_.Choose(shape) != kSecond) {
    return false;
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, TensorShape(shape.OutputDims()), &output));
  StepOf(context).run()->multiply_adds += MultiplyAddsOf(producer_shape) + MultiplyAddsOf(shape);
  ConvolutionOperands before = producer->Operands();
  ConvolutionOperands operands = Operands();
  TF_ASSIGN_OR_RETURN(before.filter, producer->filter_.For(kFirst, producer_shape));
  TF_ASSIGN_OR_RETURN(operands.filter, filter_.For(kSecond, shape));
  before.source = context->input(0).data<float>();
  operands.result = output->data<float>();
  const DirectConvolution direct(producer_shape);
  DepthwiseConvolution::Producer rows{direct, before};
  TF_RETURN_IF_ERROR(
      DepthwiseConvolution(shape).Run(operands, &rows, StepOf(context).buffer_pool()));
  return true;
}

Status FusedConvolution::ConvolveWithLibrary(const WindowShape& shape, const Tensor& source,
                                             Tensor* result, BufferPool* scratch) {
  if (source.NumElements() == 0) {
    std::fill_n(result->data<float>(), result->NumElements(), 0.F);
    return OkStatus();
  }
  if (!onednn::Supports(shape)) {
    TF_ASSIGN_OR_RETURN(const Tensor filter, filter_.Unpacked(shape));
    return Convolver(Convolver::Direction::kForward).Run(shape, source, filter, result, scratch);
  }
  TF_ASSIGN_OR_RETURN(const auto prepared,
                      library_.Get(shape, [&] { return filter_.PrepareLibrary(shape); }));
  return prepared->convolution.Run(source.data<float>(), prepared->data(), result->data<float>(),
                                   scratch);
}

}  // namespace graphrun
