#include "kernels/cpu/fused_convolution.h"

#include "absl/algorithm/container.h"
#include "kernels/cpu/depthwise_convolution.h"
#include "kernels/cpu/sliding_window.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

std::vector<float> FloatsOf(const AttrValue& attr) {
  return {attr.floats().begin(), attr.floats().end()};
}

// Input 1, if there is one.
StatusOr<const float*> AddendOf(OpKernelContext* context, const TensorShape& shape) {
  if (context->num_inputs() == 1) return nullptr;
  const Tensor& addend = context->input(1);
  if (addend.shape() == shape) return addend.data<float>();
  return errors::Internal("the addend is ", addend, ", but the output has shape ", shape);
}

}  // namespace

FusedConvolution::FusedConvolution(const AttrMap& attrs, WeightCache* weights, FilterOrder order)
    : filter_(attrs.at("weights").tensor()),
      order_(order),
      scale_(FloatsOf(attrs.at("scale"))),
      bias_(FloatsOf(attrs.at("bias"))),
      activation_(Activation::Named(attrs.at("activation").s(), attrs.at("alpha").f())),
      weights_(weights),
      scaled_filter_id_(filter_.id()
                            .With(static_cast<int>(order))
                            .With({reinterpret_cast<const char*>(scale_.data()),
                                   scale_.size() * sizeof(float)})) {}

Status FusedConvolution::Run(OpKernelContext* context, const WindowShape& shape,
                             DimsView output_sizes) {
  const TensorShape output_shape(output_sizes);
  TF_ASSIGN_OR_RETURN(const float* const addend, AddendOf(context, output_shape));
  const std::optional algorithm = ChooseAlgorithm(shape, FilterPacking::kOnce);
  Tensor* output = nullptr;
  if (addend != nullptr && algorithm == ConvolutionAlgorithm::kDirect) {
    TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output({1}, 0, output_shape, &output));
  } else {
    TF_RETURN_IF_ERROR(context->allocate_output(0, output_shape, &output));
  }
  StepOf(context).run()->multiply_adds += MultiplyAddsOf(shape);
  return Compute(shape, algorithm, context->input(0), addend, output,
                 StepOf(context).buffer_pool());
}

Status FusedConvolution::RunAfter(FusedConvolution* producer, const WindowShape& producer_shape,
                                  OpKernelContext* context, const WindowShape& shape) {
  const TensorShape between_shape(producer_shape.OutputDims());
  TF_RETURN_IF_ERROR(between_shape.Validate());
  const Tensor& source = context->input(0);
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, TensorShape(shape.OutputDims()), &output));
  StepOf(context).run()->multiply_adds += MultiplyAddsOf(producer_shape) + MultiplyAddsOf(shape);
  BufferPool* const scratch = StepOf(context).buffer_pool();
  const std::optional first = ChooseAlgorithm(producer_shape, FilterPacking::kOnce);
  const std::optional second = ChooseAlgorithm(shape, FilterPacking::kOnce);
  if (first != ConvolutionAlgorithm::kDirect || second != ConvolutionAlgorithm::kDepthwise) {
    Tensor between;
    TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, between_shape, &between));
    TF_RETURN_IF_ERROR(
        producer->Compute(producer_shape, first, source, nullptr, &between, scratch));
    return Compute(shape, second, between, nullptr, output, scratch);
  }
  ConvolutionOperands before = producer->Operands();
  ConvolutionOperands operands = Operands();
  TF_ASSIGN_OR_RETURN(before.filter, producer->PackedFilter(*first, producer_shape));
  TF_ASSIGN_OR_RETURN(operands.filter, PackedFilter(*second, shape));
  before.source = source.data<float>();
  operands.result = output->data<float>();
  const DirectConvolution direct(producer_shape);
  DepthwiseConvolution::Producer rows{direct, before};
  return DepthwiseConvolution(shape).Run(operands, &rows, scratch);
}

Status FusedConvolution::Compute(const WindowShape& shape,
                                 std::optional<ConvolutionAlgorithm> algorithm,
                                 const Tensor& source, const float* addend, Tensor* result,
                                 BufferPool* scratch) {
  if (algorithm) {
    ConvolutionOperands operands = Operands();
    operands.source = source.data<float>();
    operands.addend = addend;
    operands.result = result->data<float>();
    const auto filter = [&](ConvolutionAlgorithm form) { return PackedFilter(form, shape); };
    return Convolve(*algorithm, shape, operands, filter, scratch);
  }
  if (result->NumElements() == 0) return OkStatus();
  TF_RETURN_IF_ERROR(ConvolveWithLibrary(shape, source, result, scratch));
  const ConvolutionOperands rest{
      .addend = addend, .result = result->data<float>(), .activation = activation_};
  const int64_t channels = shape.out_channels;
  ParallelFor(OutputPixels(shape), static_cast<double>(channels), [&](int64_t begin, int64_t end) {
    constexpr int64_t kFloatsInCache = 4096;
    for (const int64_t step = CeilDivide(kFloatsInCache, channels); begin < end; begin += step) {
      const int64_t count = std::min(step, end - begin) * channels;
      float* const values = rest.result + begin * channels;
      for (int64_t i = 0; i < count; i += channels) {
        vector_math::Add({values + i}, {bias_.data()}, values + i, channels);
      }
      rest.Finish(begin * channels, count);
    }
  });
  return OkStatus();
}

StatusOr<const float*> FusedConvolution::PackedFilter(ConvolutionAlgorithm algorithm,
                                                      const WindowShape& shape) {
  const auto index = static_cast<int>(algorithm);
  if (const float* const packed = packed_data_[index].load(std::memory_order_acquire)) {
    return packed;
  }
  const std::lock_guard lock(packing_);
  const auto pack = [&] { return Pack(algorithm, shape); };
  if (packed_[index] == nullptr) {
    TF_ASSIGN_OR_RETURN(packed_[index],
                        weights_->FindOrCreate(scaled_filter_id_.With(index), pack));
    packed_data_[index].store(packed_[index]->data<float>(), std::memory_order_release);
  }
  return packed_[index]->data<float>();
}

StatusOr<Tensor> FusedConvolution::Pack(ConvolutionAlgorithm algorithm,
                                        const WindowShape& shape) const {
  StatusOr<Tensor> filter = filter_.LoadOnce();
  FilterView view;
  if (filter.ok()) {
    view = FilterView::OutputsLast(filter->data<float>(), shape);
    if (order_ == FilterOrder::kOutputsFirst) view = {view.data, 0, 1, shape.in_channels};
    view.scale = scale_.data();
  } else {
    TF_ASSIGN_OR_RETURN(filter, RecoverScaledFilter(shape, filter.status()));
    view = FilterView::OutputsLast(filter->data<float>(), shape);
  }
  TF_ASSIGN_OR_RETURN(Tensor packed, Tensor::Allocate(DT_FLOAT, {PackedFloats(algorithm, shape)}));
  PackFilter(algorithm, shape, view, packed.data<float>());
  return packed;
}

// A filter is in memory in its packed forms alone. Once its file has changed, one of those must
// give any other that a new shape or a fallback needs. The exact ones come first.
StatusOr<Tensor> FusedConvolution::RecoverScaledFilter(const WindowShape& shape,
                                                       const Status& why) const {
  for (int index = 0; index < kConvolutionAlgorithms; ++index) {
    const SharedTensor packed = weights_->Find(scaled_filter_id_.With(index));
    if (packed == nullptr) continue;
    TF_ASSIGN_OR_RETURN(Tensor filter, Tensor::Allocate(DT_FLOAT, filter_.shape()));
    UnpackFilter(static_cast<ConvolutionAlgorithm>(index), shape, packed->data<float>(),
                 filter.data<float>());
    return filter;
  }
  return why;
}

// Only a filter with its outputs last comes this way. The plain one is kept, since oneDNN's layouts
// differ from shape to shape.
StatusOr<Tensor> FusedConvolution::LoadScaledFilter(const WindowShape& shape) const {
  const StatusOr<Tensor> loaded = filter_.Load();
  if (!loaded.ok()) return RecoverScaledFilter(shape, loaded.status());
  const Tensor& filter = *loaded;
  TF_ASSIGN_OR_RETURN(Tensor scaled, Tensor::Allocate(DT_FLOAT, filter.shape()));
  const int64_t channels = std::ssize(scale_);
  for (int64_t done = 0; done < filter.NumElements(); done += channels) {
    vector_math::Mul({filter.data<float>() + done}, {scale_.data()}, scaled.data<float>() + done,
                     channels);
  }
  return scaled;
}

Status FusedConvolution::ConvolveWithLibrary(const WindowShape& shape, const Tensor& source,
                                             Tensor* result, BufferPool* scratch) {
  constexpr auto kForward = Convolver::Direction::kForward;
  if (!onednn::Supports(shape)) {
    TF_ASSIGN_OR_RETURN(const Tensor filter, LoadScaledFilter(shape));
    return Convolver(kForward).Run(shape, source, filter, result, scratch);
  }
  const auto prepare = [&]() -> StatusOr<PackedForLibrary> {
    LibraryConvolution convolution(shape, kForward);
    const auto create = [&]() -> StatusOr<Tensor> {
      TF_ASSIGN_OR_RETURN(const Tensor filter, LoadScaledFilter(shape));
      TF_ASSIGN_OR_RETURN(Tensor packed, Tensor::Allocate(DT_UINT8, {convolution.PackedBytes()}));
      convolution.Pack(filter.data<float>(), packed.data());
      return packed;
    };
    const Fingerprint key = scaled_filter_id_.With(convolution.PackedLayout());
    TF_ASSIGN_OR_RETURN(SharedTensor packed, weights_->FindOrCreate(key, create));
    return PackedForLibrary{std::move(convolution), std::move(packed)};
  };
  TF_ASSIGN_OR_RETURN(const auto prepared, library_.Get(shape, prepare));
  return prepared->convolution.Run(source.data<float>(), prepared->packed_filter->data(),
                                   result->data<float>(), scratch);
}

}  // namespace graphrun
