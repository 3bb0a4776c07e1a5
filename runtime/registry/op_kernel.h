// What a kernel is, and what it sees while it is constructed and while it computes.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_KERNEL_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_KERNEL_H_

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/core/buffer_pool.h"
#include "runtime/core/status.h"
#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/node_info.h"
#include "runtime/registry/run_state.h"

namespace Eigen {
struct GpuDevice;
struct ThreadPoolDevice;
}  // namespace Eigen

namespace graphrun {

class DeviceBase;
class OpKernelContext;
class PlanCompiler;
class RefCell;
class WeightCache;
struct FileAccess;

const FileAccess* NoFileAccess();

// What the kernels of one session share. It outlives them.
struct KernelEnvironment {
  ResourceMgr* resources = nullptr;
  WeightCache* weights = nullptr;
  int graph_def_version = kGraphDefVersion;
  const FileAccess* files = NoFileAccess();
  PlanCompiler* compiler = nullptr;  // For the kernels that run loops and functions.
  Gpu* gpu = nullptr;
  const PrintHandler* print = nullptr;  // Null or empty for the standard streams.
};

// Lets a GPU kernel ask for scratch space in host memory.
class AllocatorAttributes {
 public:
  void set_on_host(bool on_host) { on_host_ = on_host; }
  bool on_host() const { return on_host_; }
  void set_gpu_compatible(bool /*compatible*/) {}  // CUDA can copy from any host memory.

 private:
  bool on_host_ = false;
};

// Remembers the first error that OP_REQUIRES or OP_REQUIRES_OK reports.
class StatusRecorder {
 public:
  void SetStatus(const absl::Status& status) { status_.Update(status); }
  void CtxFailure(const absl::Status& status) { SetStatus(status); }
  void CtxFailureWithWarning(const absl::Status& status) { SetStatus(status); }
  const Status& status() const { return status_; }

 private:
  Status status_;
};

// Valid only during the kernel's constructor.
class OpKernelConstruction : public StatusRecorder {
 public:
  OpKernelConstruction(NodeInfoPtr node, const KernelEnvironment& environment,
                       const KernelDef* def = nullptr)
      : node_(std::move(node)), environment_(environment), def_(def) {}

  // See AttrMap::Get for the types.
  template <typename T>
  Status GetAttr(std::string_view name, T* value) const {
    return attrs().Get(name, value);
  }
  bool HasAttr(std::string_view name) const { return attrs().Find(name) != nullptr; }
  const AttrMap& attrs() const { return node_->attrs; }

  int num_inputs() const { return static_cast<int>(node_->input_types.size()); }
  int num_outputs() const { return static_cast<int>(node_->output_types.size()); }
  DataType input_type(int index) const { return node_->input_types.at(index); }
  DataType output_type(int index) const { return node_->output_types.at(index); }
  DataTypeSlice input_types() const { return node_->input_types; }
  DataTypeSlice output_types() const { return node_->output_types; }

  // Fails unless the node's arguments have these dtypes. A ref will do for its base type.
  Status MatchSignature(DataTypeSlice inputs, DataTypeSlice outputs) const;

  // A tensor on the kernel's device, which the kernel may keep.
  Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                       AllocatorAttributes attributes = {}) const;

  std::string_view device_type() const {
    return def_ == nullptr ? DEVICE_CPU : def_->device.c_str();
  }
  DeviceBase* device() const;

  const NodeInfoPtr& node() const { return node_; }
  const KernelEnvironment& environment() const { return environment_; }
  const KernelDef* kernel_def() const { return def_; }  // Null stands for one on the CPU.
  int graph_def_version() const { return environment_.graph_def_version; }
  ResourceMgr* resource_manager() const { return environment_.resources; }

 private:
  NodeInfoPtr node_;
  const KernelEnvironment& environment_;
  const KernelDef* def_;
};

// One is constructed for each node of each plan.
class OpKernel {
 public:
  explicit OpKernel(OpKernelConstruction* context);
  OpKernel(const OpKernel&) = delete;
  OpKernel& operator=(const OpKernel&) = delete;
  virtual ~OpKernel();

  // Sets every output, or an error; the executor adds the node's name to the message. Several
  // threads may call it at once.
  virtual void Compute(OpKernelContext* context) = 0;

  // A hint to TensorFlow's scheduler, which kernels may override. Steps run in order here.
  virtual bool IsExpensive() { return true; }

  const NodeInfo& node() const { return *node_; }
  const std::string& name() const { return node_->name; }
  const std::string& type_string() const { return node_->op; }
  int num_inputs() const { return static_cast<int>(node_->input_types.size()); }
  int num_outputs() const { return static_cast<int>(node_->output_types.size()); }
  DataType input_type(int index) const { return node_->input_types.at(index); }
  DataType output_type(int index) const { return node_->output_types.at(index); }

  // Null for a CPU kernel, and for an argument in host memory.
  Gpu* gpu() const { return gpu_; }
  Gpu* input_gpu(int index) const { return GpuOf(memory_.inputs, index); }
  Gpu* output_gpu(int index) const { return GpuOf(memory_.outputs, index); }

 private:
  Gpu* GpuOf(const std::vector<MemoryType>& memory, int index) const {
    return gpu_ != nullptr && memory.at(index) == DEVICE_MEMORY ? gpu_ : nullptr;
  }

  NodeInfoPtr node_;
  Gpu* gpu_ = nullptr;
  ArgMemoryTypes memory_;  // Empty for a CPU kernel.
};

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

// The tensors of an input that is a list. Valid only during Compute.
class OpInputList {
 public:
  class Iterator {
   public:
    Iterator(const OpInputList* list, int index) : list_(list), index_(index) {}
    const Tensor& operator*() const { return (*list_)[index_]; }
    Iterator& operator++() {
      ++index_;
      return *this;
    }
    bool operator!=(const Iterator& other) const { return index_ != other.index_; }

   private:
    const OpInputList* list_;
    int index_;
  };

  OpInputList() = default;
  OpInputList(const OpKernelContext* context, ArgRange range) : context_(context), range_(range) {}

  int size() const { return range_.end - range_.begin; }
  const Tensor& operator[](int index) const;
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

 private:
  const OpKernelContext* context_ = nullptr;
  ArgRange range_;
};

// The tensors of an output that is a list. Valid only during Compute.
class OpOutputList {
 public:
  OpOutputList() = default;
  OpOutputList(OpKernelContext* context, ArgRange range) : context_(context), range_(range) {}

  int size() const { return range_.end - range_.begin; }
  Tensor* operator[](int index) const;
  DataType expected_output_dtype(int index) const;
  Status allocate(int index, const TensorShape& shape, Tensor** output) const;
  void set(int index, Tensor tensor) const;

 private:
  int OutputIndex(int index) const;

  OpKernelContext* context_ = nullptr;
  ArgRange range_;
};

// Valid only during Compute, and only on the thread that called it.
class OpKernelContext : public StatusRecorder {
 public:
  // `inputs` index `slots`. `outputs` has an empty slot for each of the kernel's outputs.
  OpKernelContext(OpKernel* kernel, Slot* slots, absl::Span<const InputBinding> inputs,
                  Slot* outputs, RunState* run)
      : kernel_(kernel), slots_(slots), inputs_(inputs), outputs_(outputs), run_(run) {}

  const OpKernel& op_kernel() const { return *kernel_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  int num_outputs() const { return kernel_->num_outputs(); }
  DataType input_dtype(int index) const { return BaseType(kernel_->input_type(index)); }
  DataType expected_output_dtype(int index) const { return BaseType(kernel_->output_type(index)); }

  // Inputs. A kernel never writes to them, except through a ref or after forwarding.

  const Tensor& input(int index) const { return input_slot(index).tensor; }
  Status input(std::string_view name, const Tensor** tensor) const;
  Status input_list(std::string_view name, OpInputList* list) const;

  // The input, taken out of its slot if nothing reads that afterwards, so that the caller may turn
  // out to be its sole owner. Do not use the input again.
  Slot take_input(int index);

  // False for a dead input, which only Merge sees.
  bool has_input(int index) const { return input_slot(index).IsLive(); }

  // Outputs. The pointers stay valid during Compute. New numbers are uninitialised, and in the
  // memory that the kernel's registration gives that output.

  Status allocate_output(int index, const TensorShape& shape, Tensor** output);
  Status allocate_output(std::string_view name, const TensorShape& shape, Tensor** output);
  Status output_list(std::string_view name, OpOutputList* list);

  // Only HostMemory decides where an output is, so the attributes change nothing.
  template <typename IndexOrName>
  Status allocate_output(const IndexOrName& which, const TensorShape& shape, Tensor** output,
                         AllocatorAttributes /*attributes*/) {
    return allocate_output(which, shape, output);
  }

  // Takes over the buffer of the first of the `candidates` among the inputs that has the output's
  // dtype and number of elements and that nothing else can see; otherwise allocates. The input
  // stays readable either way.
  Status forward_input_or_allocate_output(absl::Span<const int> candidates, int index,
                                          const TensorShape& shape, Tensor** output);
  Status forward_input_or_allocate_output(absl::Span<const std::string_view> candidates,
                                          std::string_view name, const TensorShape& shape,
                                          Tensor** output);

  // Shares the elements of `tensor`.
  void set_output(int index, Tensor tensor);
  Status set_output(std::string_view name, const Tensor& tensor);
  Tensor* mutable_output(int index) { return &output_slot(index).tensor; }
  Status mutable_output(std::string_view name, Tensor** tensor);

  // Scratch space on the kernel's device, which may also become an output.
  Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                       AllocatorAttributes attributes = {});
  BufferPool* buffer_pool() const { return run_->buffers; }  // Host memory.
  RunState* run() const { return run_; }

  // The session's threads and its GPU, for plugins. See kernel_device.h. `Device` is
  // Eigen::ThreadPoolDevice or, in a GPU kernel, Eigen::GpuDevice.

  DeviceBase* device() const;
  const Eigen::ThreadPoolDevice& eigen_cpu_device() const;
  const Eigen::GpuDevice& eigen_gpu_device() const;
  template <typename Device>
  const Device& eigen_device() const {
    if constexpr (std::is_same_v<Device, Eigen::GpuDevice>) {
      return eigen_gpu_device();
    } else {
      return eigen_cpu_device();
    }
  }

  // Ref(...) arguments. Except where noted, the executor has made sure that the input is a ref.

  bool input_is_ref(int index) const { return IsRefType(kernel_->input_type(index)); }
  RefCell* input_ref(int index) const { return input_slot(index).ref; }
  std::mutex* input_ref_mutex(int index) const;

  // The variable's tensor. Writing to its elements changes the variable.
  Tensor mutable_input(int index, bool lock_held) const;

  void set_output_ref(int index, RefCell* cell) { output_slot(index).ref = cell; }

  // Passes the input on as it is, whether ref or tensor.
  void forward_ref_input_to_ref_output(int input_index, int output_index) {
    output_slot(output_index) = input_slot(input_index);
  }

  // The outputs as they stand, for kernels that run other plans.
  absl::Span<Slot> output_slots() { return absl::MakeSpan(outputs_, num_outputs()); }

  // Calls the kernel. The error, also for an exception, does not name the node.
  Status Invoke();

 private:
  const Slot& input_slot(int index) const { return slots_[inputs_.at(index).slot]; }
  Slot& output_slot(int index) { return output_slots().at(index); }

  // Makes the caller's memory the output, if there is some for it that fits.
  bool UseDestination(int index, const TensorShape& shape);

  OpKernel* kernel_;
  Slot* slots_;
  absl::Span<const InputBinding> inputs_;
  Slot* outputs_;
  RunState* run_;
  mutable bool may_have_written_refs_ = false;
};

inline const Tensor& OpInputList::operator[](int index) const {
  return context_->input(range_.begin + index);
}

// Runs the constructor of the kernel that `def` registers. Errors name the node.
StatusOr<std::unique_ptr<OpKernel>> CreateKernel(const KernelDef& def, NodeInfoPtr node,
                                                 const KernelEnvironment& environment);

}  // namespace graphrun

// Unless `condition` holds, records `status` in `context` and returns from the calling function.
#define OP_REQUIRES(context, condition, status) \
  do {                                          \
    if (ABSL_PREDICT_FALSE(!(condition))) {     \
      (context)->SetStatus(status);             \
      return;                                   \
    }                                           \
  } while (false)

#define OP_REQUIRES_OK(context, ...)                             \
  do {                                                           \
    const ::absl::Status graphrun_status = (__VA_ARGS__);        \
    OP_REQUIRES(context, graphrun_status.ok(), graphrun_status); \
  } while (false)

// OP_REQUIRES_VALUE(const auto value, context, FunctionThatReturnsStatusOr());
#define OP_REQUIRES_VALUE(target, context, ...) \
  GRAPHRUN_REQUIRES_VALUE(GRAPHRUN_UNIQUE_NAME(graphrun_result), target, context, __VA_ARGS__)
#define GRAPHRUN_REQUIRES_VALUE(result, target, context, ...) \
  auto result = (__VA_ARGS__);                                \
  OP_REQUIRES(context, result.ok(), result.status());         \
  target = *std::move(result)

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_KERNEL_H_
