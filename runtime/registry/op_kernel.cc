#include "runtime/registry/op_kernel.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/core/memory_space.h"

namespace graphrun {
namespace {

StatusOr<int> SingleIndex(const StatusOr<ArgRange>& range, std::string_view name) {
  TF_RETURN_IF_ERROR(range.status());
  if (range->end - range->begin == 1) return range->begin;
  return errors::InvalidArgument("'", name, "' is a list of tensors, not one");
}

}  // namespace

Status OpKernelConstruction::MatchSignature(DataTypeSlice inputs, DataTypeSlice outputs) const {
  const auto fits = [](DataType wanted, DataType found) {
    return wanted == found || wanted == BaseType(found);
  };
  if (absl::c_equal(inputs, input_types(), fits) && absl::c_equal(outputs, output_types(), fits)) {
    return OkStatus();
  }
  return errors::InvalidArgument("the kernel takes (", StrJoin(inputs, ", "), ") and gives (",
                                 StrJoin(outputs, ", "), "), but the node takes (",
                                 StrJoin(input_types(), ", "), ") and gives (",
                                 StrJoin(output_types(), ", "), ")");
}

Status OpKernelConstruction::allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                                           AllocatorAttributes attributes) const {
  const bool is_on_gpu =
      device_type() == DEVICE_GPU && DataTypeCanUseMemcpy(dtype) && !attributes.on_host();
  TF_ASSIGN_OR_RETURN(*tensor, AllocateIn(is_on_gpu ? session_.gpu : nullptr, dtype, shape));
  return OkStatus();
}

OpKernel::OpKernel(OpKernelConstruction* context)
    : node_(context->node()), resources_(context->resource_manager()), env_(context->env()) {
  const KernelDef* const def = context->kernel_def();
  if (def == nullptr || def->device != DEVICE_GPU) return;
  gpu_ = context->session_.gpu;
  memory_ = std::make_unique<ArgMemoryTypes>(MemoryTypesForNode(*node_, *def));
}

OpKernel::~OpKernel() = default;

int OpOutputList::OutputIndex(int index) const {
  if (index < 0 || index >= size()) {
    ThrowLogicError(StrCat("output ", index, " of a list of ", size(), " was asked for"));
  }
  return range_.begin + index;
}

Tensor* OpOutputList::operator[](int index) const {
  return context_->mutable_output(OutputIndex(index));
}

DataType OpOutputList::expected_output_dtype(int index) const {
  return context_->expected_output_dtype(OutputIndex(index));
}

Status OpOutputList::allocate(int index, const TensorShape& shape, Tensor** output) const {
  return context_->allocate_output(OutputIndex(index), shape, output);
}

void OpOutputList::set(int index, Tensor tensor) const {
  context_->set_output(OutputIndex(index), std::move(tensor));
}

Status OpKernelContext::input(std::string_view name, const Tensor** tensor) const {
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().InputRange(name), name));
  *tensor = &input(index);
  return OkStatus();
}

Status OpKernelContext::input_list(std::string_view name, OpInputList* list) const {
  TF_ASSIGN_OR_RETURN(const ArgRange range, kernel_->node().InputRange(name));
  *list = OpInputList(this, range);
  return OkStatus();
}

Status OpKernelContext::output_list(std::string_view name, OpOutputList* list) {
  TF_ASSIGN_OR_RETURN(const ArgRange range, kernel_->node().OutputRange(name));
  *list = OpOutputList(this, range);
  return OkStatus();
}

Status OpKernelContext::allocate_output(std::string_view name, const TensorShape& shape,
                                        Tensor** output) {
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().OutputRange(name), name));
  return allocate_output(index, shape, output);
}

Status OpKernelContext::forward_input_or_allocate_output(
    absl::Span<const std::string_view> candidates, std::string_view name, const TensorShape& shape,
    Tensor** output) {
  absl::InlinedVector<int, 4> inputs;
  for (const std::string_view candidate : candidates) {
    TF_ASSIGN_OR_RETURN(inputs.emplace_back(),
                        SingleIndex(kernel_->node().InputRange(candidate), candidate));
  }
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().OutputRange(name), name));
  return forward_input_or_allocate_output(inputs, index, shape, output);
}

Status OpKernelContext::mutable_output(std::string_view name, Tensor** tensor) {
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().OutputRange(name), name));
  *tensor = mutable_output(index);
  return OkStatus();
}

void OpKernelContext::set_output(int index, Tensor tensor) {
  if (tensor.dtype() != expected_output_dtype(index)) {
    ThrowLogicError(StrCat("output ", index, " must be ", expected_output_dtype(index),
                           ", but the kernel gave a tensor ", tensor));
  }
  *mutable_output(index) = std::move(tensor);
}

Status OpKernelContext::set_output(std::string_view name, const Tensor& tensor) {
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().OutputRange(name), name));
  set_output(index, tensor);
  return OkStatus();
}

}  // namespace graphrun
