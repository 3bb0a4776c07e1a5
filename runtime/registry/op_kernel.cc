#include "runtime/registry/op_kernel.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/core/file_access.h"
#include "runtime/core/gpu.h"
#include "runtime/registry/ref_cell.h"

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
  TF_ASSIGN_OR_RETURN(*tensor, AllocateIn(is_on_gpu ? environment_.gpu : nullptr, dtype, shape));
  return OkStatus();
}

OpKernel::OpKernel(OpKernelConstruction* context) : node_(context->node()) {
  const KernelDef* const def = context->kernel_def();
  if (def == nullptr || def->device != DEVICE_GPU) return;
  gpu_ = context->environment().gpu;
  memory_ = MemoryTypesForNode(*node_, *def);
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

Status OpKernelContext::output_list(std::string_view name, OpOutputList* list) {
  TF_ASSIGN_OR_RETURN(const ArgRange range, kernel_->node().OutputRange(name));
  *list = OpOutputList(this, range);
  return OkStatus();
}

bool OpKernelContext::UseDestination(int index, const TensorShape& shape) {
  for (Destination& destination : run_->destinations) {
    if (destination.slot != &output_slot(index)) continue;
    if (kernel_->output_gpu(index) != nullptr ||
        destination.tensor.dtype() != expected_output_dtype(index) ||
        destination.tensor.NumElements() != shape.num_elements()) {
      return false;
    }
    *mutable_output(index) = destination.tensor.Reshaped(shape);
    destination.slot = nullptr;  // A kernel that allocates again may still read the first.
    return true;
  }
  return false;
}

Status OpKernelContext::allocate_output(int index, const TensorShape& shape, Tensor** output) {
  *output = mutable_output(index);
  if (UseDestination(index, shape)) return OkStatus();
  Gpu* const gpu = kernel_->output_gpu(index);
  if (gpu == nullptr) return run_->buffers->Allocate(expected_output_dtype(index), shape, *output);
  TF_ASSIGN_OR_RETURN(**output, AllocateIn(gpu, expected_output_dtype(index), shape));
  return OkStatus();
}

Status OpKernelContext::allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                                      AllocatorAttributes attributes) {
  Gpu* const gpu = DataTypeCanUseMemcpy(dtype) && !attributes.on_host() ? kernel_->gpu() : nullptr;
  if (gpu == nullptr) return run_->buffers->AllocateTemporary(dtype, shape, tensor);
  TF_ASSIGN_OR_RETURN(*tensor, AllocateIn(gpu, dtype, shape));
  return OkStatus();
}

Status OpKernelContext::allocate_output(std::string_view name, const TensorShape& shape,
                                        Tensor** output) {
  TF_ASSIGN_OR_RETURN(const int index, SingleIndex(kernel_->node().OutputRange(name), name));
  return allocate_output(index, shape, output);
}

Status OpKernelContext::forward_input_or_allocate_output(absl::Span<const int> candidates,
                                                         int index, const TensorShape& shape,
                                                         Tensor** output) {
  *output = mutable_output(index);
  if (UseDestination(index, shape)) return OkStatus();
  for (const int candidate : candidates) {
    const Tensor& tensor = input(candidate);
    if (inputs_[candidate].is_last_use && tensor.IsSoleOwner() &&
        tensor.dtype() == expected_output_dtype(index) &&
        tensor.gpu() == kernel_->output_gpu(index) &&
        tensor.NumElements() == shape.num_elements()) {
      **output = tensor.Reshaped(shape);
      return OkStatus();
    }
  }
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

std::mutex* OpKernelContext::input_ref_mutex(int index) const { return &input_ref(index)->mutex; }

Tensor OpKernelContext::mutable_input(int index, bool lock_held) const {
  RefCell* const cell = input_ref(index);
  if (cell == nullptr) ThrowLogicError(StrCat("input ", index, " is not a ref"));
  std::unique_lock lock(cell->mutex, std::defer_lock);
  if (!lock_held) lock.lock();
  if (!cell->has_value()) return {};
  const Tensor* const value = OrThrow(cell->ValueOn(kernel_->input_gpu(index)));
  if (kernel_->node().trait<trait::ReadsVariable>() == nullptr) {
    cell->MarkWritten();
    may_have_written_refs_ = true;
  }
  return *value;
}

Status OpKernelContext::Invoke() {
  try {
    kernel_->Compute(this);
  } catch (...) {
    SetStatus(errors::FromCurrentException());
  }
  // Once more, since a kernel may write without the lock, and a plan be made meanwhile.
  for (int i = 0; may_have_written_refs_ && i < num_inputs(); ++i) {
    RefCell* const cell = input_ref(i);
    if (cell == nullptr) continue;
    const std::lock_guard lock(cell->mutex);
    if (cell->Value().ok()) cell->MarkWritten();
  }
  return status();
}

StatusOr<std::unique_ptr<OpKernel>> CreateKernel(const KernelDef& def, NodeInfoPtr node,
                                                 const KernelEnvironment& environment) {
  OpKernelConstruction construction(std::move(node), environment, &def);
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
