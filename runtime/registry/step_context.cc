#include "runtime/registry/step_context.h"

#include <utility>

#include "runtime/core/exceptions.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/ref_cell.h"

namespace graphrun {
namespace {

struct EigenGpuOfRun {
  explicit EigenGpuOfRun(Gpu* gpu) : device(gpu->NewEigenDevice()) {}

  std::shared_ptr<const Eigen::GpuDevice> device;
};

}  // namespace

Slot StepContext::take_input(int index) {
  const InputBinding& binding = inputs_.at(index);
  if (binding.is_last_use) return std::exchange(slots_[binding.slot], {});
  return slots_[binding.slot];
}

bool StepContext::UseDestination(int index, const TensorShape& shape) {
  for (Destination& destination : run_->destinations) {
    if (destination.slot != &output_slot(index)) continue;
    if (running_->output_gpu(index) != nullptr ||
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

Status StepContext::allocate_output(int index, const TensorShape& shape, Tensor** output) {
  *output = mutable_output(index);
  if (UseDestination(index, shape)) return OkStatus();
  Gpu* const gpu = running_->output_gpu(index);
  const DataType dtype = expected_output_dtype(index);
  if (gpu == nullptr) {
    return makes_results_ ? run_->buffers->AllocateResult(dtype, shape, *output)
                          : run_->buffers->Allocate(dtype, shape, *output);
  }
  TF_ASSIGN_OR_RETURN(**output, AllocateIn(gpu, dtype, shape));
  return OkStatus();
}

Status StepContext::allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                                  AllocatorAttributes attributes) {
  Gpu* const gpu = DataTypeCanUseMemcpy(dtype) && !attributes.on_host() ? running_->gpu() : nullptr;
  if (gpu == nullptr) return run_->buffers->AllocateTemporary(dtype, shape, tensor);
  TF_ASSIGN_OR_RETURN(*tensor, AllocateIn(gpu, dtype, shape));
  return OkStatus();
}

Status StepContext::forward_input_or_allocate_output(absl::Span<const int> candidates, int index,
                                                     const TensorShape& shape, Tensor** output) {
  *output = mutable_output(index);
  if (UseDestination(index, shape)) return OkStatus();
  for (const int candidate : candidates) {
    const Tensor& tensor = input(candidate);
    if (inputs_[candidate].is_last_use && tensor.IsSoleOwner() &&
        tensor.dtype() == expected_output_dtype(index) &&
        tensor.gpu() == running_->output_gpu(index) &&
        tensor.NumElements() == shape.num_elements() && !(makes_results_ && IsInArena(tensor))) {
      **output = tensor.Reshaped(shape);
      return OkStatus();
    }
  }
  return allocate_output(index, shape, output);
}

std::mutex* StepContext::input_ref_mutex(int index) const { return &input_ref(index)->mutex; }

Tensor StepContext::mutable_input(int index, bool lock_held) const {
  RefCell* const cell = input_ref(index);
  if (cell == nullptr) ThrowLogicError(StrCat("input ", index, " is not a ref"));
  std::unique_lock lock(cell->mutex, std::defer_lock);
  if (!lock_held) lock.lock();
  if (!cell->has_value()) return {};
  const Tensor* const value = OrThrow(cell->ValueOn(running_->input_gpu(index)));
  if (running_->node().trait<trait::ReadsVariable>() == nullptr) {
    cell->MarkWritten();
    may_have_written_refs_ = true;
  }
  return *value;
}

Status StepContext::Invoke() {
  try {
    running_->Compute(this);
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

const Eigen::GpuDevice& StepContext::eigen_gpu_device() const {
  if (running_->gpu() == nullptr) ThrowLogicError("a CPU kernel asked for an Eigen::GpuDevice");
  const auto gpu = run_->resources.LookupOrCreate<EigenGpuOfRun>("", "", running_->gpu());
  if (gpu->device == nullptr) {
    throw StatusError(errors::Unimplemented("the kernel needs CUDA, which this device lacks"));
  }
  return *gpu->device;
}

}  // namespace graphrun
