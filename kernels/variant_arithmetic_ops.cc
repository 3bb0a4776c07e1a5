// AddN and ZerosLike of lists and optionals, which gradients need.
#include "kernels/function_kernel.h"
#include "kernels/tensor_sequence.h"
#include "kernels/variant_values.h"
#include "ops/elementwise_shapes.h"

namespace graphrun {
namespace {

StatusOr<Variant> AddOptionals(const OptionalTensors& a, const OptionalTensors& b) {
  if (a.components.size() != b.components.size()) {
    return errors::InvalidArgument("cannot add optionals of ", a.components.size(), " and ",
                                   b.components.size(), " components");
  }
  OptionalTensors sum;
  for (size_t i = 0; i < a.components.size(); ++i) {
    TF_ASSIGN_OR_RETURN(sum.components.emplace_back(),
                        AddTensors(a.components[i], b.components[i]));
  }
  return sum;
}

StatusOr<Variant> AddLists(TensorList sum, const TensorList& other) {
  TF_RETURN_IF_ERROR(sum.CheckHolds(other.dtype));
  TF_RETURN_IF_ERROR(MergeElementShape(other.element_shape, &sum.element_shape));
  if (sum.size != other.size) {
    return errors::InvalidArgument("cannot add lists of ", sum.size, " and ", other.size,
                                   " elements");
  }
  for (const auto& [index, element] : other.elements) {
    const auto [entry, is_new] = sum.elements.try_emplace(index, element);
    if (is_new) continue;
    TF_ASSIGN_OR_RETURN(entry->second, AddTensors(entry->second, element));
  }
  return sum;
}

StatusOr<Variant> Add(const Variant& a, const Variant& b) {
  if (a.get<OptionalTensors>() != nullptr && b.get<OptionalTensors>() != nullptr) {
    return AddOptionals(*a.get<OptionalTensors>(), *b.get<OptionalTensors>());
  }
  TensorList scratch[2];
  TF_ASSIGN_OR_RETURN(const TensorList* first, ListIn(a, &scratch[0]));
  TF_ASSIGN_OR_RETURN(const TensorList* second, ListIn(b, &scratch[1]));
  return AddLists(*first, *second);
}

Status AddN(OpKernelContext* context) {
  const Tensor& first = context->input(0);
  Tensor* sum = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, first.shape(), &sum));
  CopyElements(DT_VARIANT, first.data(), sum->data(), first.NumElements());
  for (int i = 1; i < context->num_inputs(); ++i) {
    const Tensor& input = context->input(i);
    if (!input.IsSameSize(first)) return AddNShapeMismatch(first.shape(), i, input.shape());
    for (int64_t j = 0; j < input.NumElements(); ++j) {
      Variant& so_far = sum->data<Variant>()[j];
      TF_ASSIGN_OR_RETURN(so_far, Add(so_far, input.data<Variant>()[j]));
    }
  }
  return OkStatus();
}

StatusOr<Tensor> ZerosLikeTensor(const Tensor& tensor, BufferPool* buffers);

StatusOr<Variant> ZerosLikeVariant(const Variant& variant, BufferPool* buffers) {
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
                      ZerosLikeTensor(context->input(0), context->buffer_pool()));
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
