// AddN and ZerosLike of what variants hold, which gradients need.
#include "kernels/control/tensor_sequence.h"
#include "kernels/control/variant_values.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "ops/math/elementwise_shapes.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

Status AddOptional(const OptionalTensors& term, OptionalTensors* sum) {
  if (sum->components.size() != term.components.size()) {
    return errors::InvalidArgument("cannot add optionals of ", sum->components.size(), " and ",
                                   term.components.size(), " components");
  }
  sum->nesting = std::max(sum->nesting, term.nesting);
  for (size_t i = 0; i < term.components.size(); ++i) {
    TF_ASSIGN_OR_RETURN(sum->components[i], AddTensors(sum->components[i], term.components[i]));
  }
  return OkStatus();
}

Status AddList(const TensorList& term, TensorList* sum) {
  TF_RETURN_IF_ERROR(sum->CheckHolds(term.dtype));
  TF_RETURN_IF_ERROR(MergeElementShape(term.element_shape, &sum->element_shape));
  if (sum->size != term.size) {
    return errors::InvalidArgument("cannot add lists of ", sum->size, " and ", term.size,
                                   " elements");
  }
  sum->nesting = std::max(sum->nesting, term.nesting);
  for (const auto& [index, element] : term.elements) {
    const auto [entry, is_new] = sum->elements.try_emplace(index, element);
    if (is_new) continue;
    TF_ASSIGN_OR_RETURN(entry->second, AddTensors(entry->second, element));
  }
  return OkStatus();
}

Status AddRagged(const RaggedTensor& term, RaggedTensor* sum) {
  if (sum->splits != term.splits)
    return errors::InvalidArgument("cannot add ragged tensors whose rows differ in length");
  sum->nesting = std::max(sum->nesting, term.nesting);
  TF_ASSIGN_OR_RETURN(sum->values, AddTensors(sum->values, term.values));
  return OkStatus();
}

// A missing key stands for zeros.
Status AddMap(const TensorMap& term, TensorMap* sum) {
  sum->nesting = std::max(sum->nesting, term.nesting);
  for (const auto& [bytes, entry] : term.entries) {
    const auto [place, is_new] = sum->entries.try_emplace(bytes, entry);
    if (is_new) continue;
    TF_ASSIGN_OR_RETURN(place->second.value, AddTensors(place->second.value, entry.value));
  }
  return OkStatus();
}

Status Add(const Variant& term, Variant* sum) {
  if (IntegerIn(*sum) && IntegerIn(term)) {
    *sum = formula::Add()(*IntegerIn(*sum), *IntegerIn(term));
    return OkStatus();
  }
  if (sum->get<RaggedTensor>() != nullptr && term.get<RaggedTensor>() != nullptr) {
    return AddRagged(*term.get<RaggedTensor>(), sum->get<RaggedTensor>());
  }
  if (sum->get<OptionalTensors>() != nullptr && term.get<OptionalTensors>() != nullptr) {
    return AddOptional(*term.get<OptionalTensors>(), sum->get<OptionalTensors>());
  }
  if (sum->get<CompositeTensor>() != nullptr && term.get<CompositeTensor>() != nullptr) {
    return AddOptional(term.get<CompositeTensor>()->parts, &sum->get<CompositeTensor>()->parts);
  }
  if (sum->get<TensorMap>() != nullptr && term.get<TensorMap>() != nullptr) {
    return AddMap(*term.get<TensorMap>(), sum->get<TensorMap>());
  }
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, ListIn(*sum, &scratch));
  if (list == &scratch) *sum = scratch;
  TF_ASSIGN_OR_RETURN(list, ListIn(term, &scratch));
  return AddList(*list, sum->get<TensorList>());
}

// The gradient of a loop adds to one list in each iteration, so that is done in place.
Status AddN(OpKernelContext* context) {
  const Tensor& first = context->input(0);
  Tensor* sum = nullptr;
  TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output({0}, 0, first.shape(), &sum));
  if (!sum->SharesBufferWith(first))
    CopyElements(DT_VARIANT, first.data(), sum->data(), first.NumElements());
  for (int i = 1; i < context->num_inputs(); ++i) {
    const Tensor& input = context->input(i);
    if (!input.IsSameSize(first)) return AddNShapeMismatch(first.shape(), i, input.shape());
    for (int64_t j = 0; j < input.NumElements(); ++j) {
      TF_RETURN_IF_ERROR(Add(input.data<Variant>()[j], &sum->data<Variant>()[j]));
    }
  }
  return OkStatus();
}

StatusOr<Tensor> ZerosLikeTensor(const Tensor& tensor, BufferPool* buffers);

StatusOr<Variant> ZerosLikeVariant(const Variant& variant, BufferPool* buffers) {
  if (IntegerIn(variant)) return Variant(int32{0});
  if (const auto* ragged = variant.get<RaggedTensor>()) {
    TF_ASSIGN_OR_RETURN(Tensor zeros, ZerosLikeTensor(ragged->values, buffers));
    return Variant(RaggedTensor{ragged->splits, std::move(zeros), ragged->nesting});
  }
  if (variant.get<TensorMap>() != nullptr) return Variant(TensorMap());
  if (const auto* composite = variant.get<CompositeTensor>()) {
    TF_ASSIGN_OR_RETURN(const Variant zeros, ZerosLikeVariant(composite->parts, buffers));
    return Variant(CompositeTensor{composite->spec_class, *zeros.get<OptionalTensors>()});
  }
  if (const auto* optional = variant.get<OptionalTensors>()) {
    OptionalTensors zeros = *optional;
    for (Tensor& component : zeros.components) {
      TF_ASSIGN_OR_RETURN(component, ZerosLikeTensor(component, buffers));
    }
    return zeros;
  }
  TensorList scratch;
  TF_ASSIGN_OR_RETURN(const TensorList* list, ListIn(variant, &scratch));
  TensorList zeros = *list;
  for (auto& [index, element] : zeros.elements) {
    TF_ASSIGN_OR_RETURN(element, ZerosLikeTensor(element, buffers));
  }
  return zeros;
}

StatusOr<Tensor> ZerosLikeTensor(const Tensor& tensor, BufferPool* buffers) {
  if (tensor.gpu() != nullptr) {
    TF_ASSIGN_OR_RETURN(Tensor zeros, AllocateIn(tensor.gpu(), tensor.dtype(), tensor.shape()));
    FillView(nullptr, &zeros, StridedView(tensor.shape()));
    return zeros;
  }
  Tensor zeros;
  TF_RETURN_IF_ERROR(AllocateZeros(buffers, tensor.dtype(), tensor.shape(), &zeros));
  for (int64_t i = 0; tensor.dtype() == DT_VARIANT && i < tensor.NumElements(); ++i) {
    TF_ASSIGN_OR_RETURN(zeros.data<Variant>()[i],
                        ZerosLikeVariant(tensor.data<Variant>()[i], buffers));
  }
  return zeros;
}

Status ZerosLike(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(*context->mutable_output(0),
                      ZerosLikeTensor(context->input(0), StepOf(context).buffer_pool()));
  return OkStatus();
}

REGISTER_KERNEL_BUILDER(Name("AddN").Device(DEVICE_CPU).TypeConstraint<Variant>("T"),
                        FunctionKernel<AddN>);
// It goes before the kernel that serves all dtypes.
REGISTER_KERNEL_BUILDER(
    Name("ZerosLike").Device(DEVICE_CPU).TypeConstraint<Variant>("T").Priority(1),
    FunctionKernel<ZerosLike>);

}  // namespace
}  // namespace graphrun
