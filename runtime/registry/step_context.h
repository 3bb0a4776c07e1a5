// The runtime's side of OpKernelContext: the slots, the run and its buffers. Plugins do not see it.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_STEP_CONTEXT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_STEP_CONTEXT_H_

#include "runtime/registry/op_kernel.h"
#include "runtime/registry/run_state.h"

namespace graphrun {

class RefCell;

// Where a run keeps the value on an edge. With neither a tensor nor a ref, the edge is dead.
struct Slot {
  bool IsLive() const { return tensor.IsInitialized() || ref != nullptr; }

  Tensor tensor;
  RefCell* ref = nullptr;
};

struct InputBinding {
  int slot = 0;
  bool is_last_use = false;  // Nothing reads the slot afterwards, so its buffer may be reused.
};

// One call of a kernel.
class StepContext final : public OpKernelContext {
 public:
  // `inputs` index `slots`. `outputs` has an empty slot for each of the kernel's outputs.
  StepContext(OpKernel* kernel, Slot* slots, absl::Span<const InputBinding> inputs, Slot* outputs,
              RunState* run)
      : OpKernelContext(kernel),
        running_(kernel),
        slots_(slots),
        inputs_(inputs),
        outputs_(outputs),
        run_(run) {}

  // Calls the kernel. The error, also for an exception, does not name the node.
  Status Invoke();

  // Before Invoke: the outputs are to outlive the run, so they are better not in its arena.
  void ExpectResults() { makes_results_ = true; }

  RunState* run() const { return run_; }
  BufferPool* buffer_pool() const { return run_->buffers; }  // Host memory.

  // The input, taken out of its slot if nothing reads that afterwards, so that the caller may turn
  // out to be its sole owner. Do not use the input again.
  Slot take_input(int index);

  // The outputs as they stand, for kernels that run other plans.
  absl::Span<Slot> output_slots() { return absl::MakeSpan(outputs_, num_outputs()); }

  RefCell* input_ref(int index) const { return input_slot(index).ref; }
  void set_output_ref(int index, RefCell* cell) { output_slot(index).ref = cell; }

  using OpKernelContext::allocate_output;
  using OpKernelContext::allocate_temp;
  using OpKernelContext::forward_input_or_allocate_output;
  using OpKernelContext::input;
  using OpKernelContext::mutable_output;

  const Tensor& input(int index) const override { return input_slot(index).tensor; }
  bool has_input(int index) const override { return input_slot(index).IsLive(); }
  Tensor* mutable_output(int index) override { return &output_slot(index).tensor; }
  Status allocate_output(int index, const TensorShape& shape, Tensor** output) override;
  Status forward_input_or_allocate_output(absl::Span<const int> candidates, int index,
                                          const TensorShape& shape, Tensor** output) override;
  Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                       AllocatorAttributes attributes) override;
  const Eigen::GpuDevice& eigen_gpu_device() const override;
  std::mutex* input_ref_mutex(int index) const override;
  Tensor mutable_input(int index, bool lock_held) const override;
  void forward_ref_input_to_ref_output(int input_index, int output_index) override {
    output_slot(output_index) = input_slot(input_index);
  }

 private:
  const Slot& input_slot(int index) const { return slots_[inputs_.at(index).slot]; }
  Slot& output_slot(int index) { return output_slots().at(index); }

  // Makes the caller's memory the output, if there is some for it that fits.
  bool UseDestination(int index, const TensorShape& shape);

  OpKernel* running_;
  Slot* slots_;
  absl::Span<const InputBinding> inputs_;
  Slot* outputs_;
  RunState* run_;
  bool makes_results_ = false;
  mutable bool may_have_written_refs_ = false;
};

// For built-in kernels. There is no other kind of context.
inline StepContext& StepOf(OpKernelContext* context) { return static_cast<StepContext&>(*context); }
inline const StepContext& StepOf(const OpKernelContext* context) {
  return static_cast<const StepContext&>(*context);
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_STEP_CONTEXT_H_
