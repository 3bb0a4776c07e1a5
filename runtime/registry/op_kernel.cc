#include "runtime/registry/op_kernel.h"

#include <utility>

#include "runtime/core/file_access.h"

namespace graphrun {
namespace {

StatusOr<int> SingleIndex(const StatusOr<ArgRange>& range, std::string_view name) {
  TF_RETURN_IF_ERROR(range.status());
  if (range->end - range->begin == 1) return range->begin;
  return errors::InvalidArgument("'", name, "' is a list of tensors, not one");
}

}  // namespace

const FileAccess* NoFileAccess() {
  static const auto* const none = new FileAccess;
  return none;
}

OpKernel::~OpKernel() = default;

Slot OpKernelContext::take_input(int index) {
  const InputBinding& binding = inputs_.at(index);
  if (binding.is_last_use) return std::exchange(slots_[binding.slot], {});
  return slots_[binding.slot];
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

Status OpKernelContext::allocate_output(int index, const TensorShape& shape, Tensor** output) {
  *output = mutable_output(index);
  return run_->buffers->Allocate(expected_output_dtype(index), shape, *output);
}

Status OpKernelContext::allocate_output(std::string_view name, const TensorShape& shape,
                                        Tensor** output) {
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().OutputRange(name), name));
  return allocate_output(index, shape, output);
}

Status OpKernelContext::forward_input_or_allocate_output(absl::Span<const int> candidates,
                                                         int index, const TensorShape& shape,
                                                         Tensor** output) {
  for (const int candidate : candidates) {
    const Tensor& tensor = input(candidate);
    if (inputs_[candidate].is_last_use && tensor.IsSoleOwner() &&
        tensor.dtype() == expected_output_dtype(index) &&
        tensor.NumElements() == shape.num_elements()) {
      *output = mutable_output(index);
      **output = tensor.Reshaped(shape);
      return OkStatus();
    }
  }
  return allocate_output(index, shape, output);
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

Tensor OpKernelContext::mutable_input(int index, bool lock_held) const {
  RefCell* const cell = input_ref(index);
  if (cell == nullptr) ThrowLogicError(StrCat("input ", index, " is not a ref"));
  if (lock_held) return cell->tensor;
  const std::lock_guard lock(cell->mutex);
  return cell->tensor;
}

Status OpKernelContext::Invoke() {
  try {
    kernel_->Compute(this);
  } catch (...) {
    SetStatus(errors::FromCurrentException());
  }
  return status();
}

StatusOr<std::unique_ptr<OpKernel>> CreateKernel(const KernelDef& def, NodeInfoPtr node,
                                                 const KernelEnvironment& environment) {
  OpKernelConstruction construction(std::move(node), environment);
  std::unique_ptr<OpKernel> kernel;
  try {
    kernel.reset(def.factory(&construction));
  } catch (...) {
    construction.SetStatus(errors::FromCurrentException());
  }
  TF_RETURN_IF_ERROR(errors::WithContext(construction.status(), *construction.node()));
  return kernel;
}

}  // namespace graphrun
