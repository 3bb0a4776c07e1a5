// What a kernel is, and what it sees while it is constructed and while it computes.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_KERNEL_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_KERNEL_H_

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/core/status.h"
#include "runtime/core/tensor.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/node_info.h"

namespace Eigen {
struct GpuDevice;
struct ThreadPoolDevice;
}  // namespace Eigen

namespace graphrun {

class DeviceBase;
class Env;
class OpKernelContext;
class ResourceMgr;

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
  const KernelDef* kernel_def() const { return def_; }  // Null stands for one on the CPU.
  int graph_def_version() const { return session_.graph_def_version; }

  // The session's resources and files. Both stay valid for as long as the kernel lives.
  ResourceMgr* resource_manager() const { return session_.resources; }
  Env* env() const { return session_.env; }

 protected:
  struct SessionParts {
    int graph_def_version;
    ResourceMgr* resources;
    Env* env;
    Gpu* gpu;
  };

  OpKernelConstruction(NodeInfoPtr node, const KernelDef* def, const SessionParts& session)
      : node_(std::move(node)), def_(def), session_(session) {}

 private:
  friend class OpKernel;

  NodeInfoPtr node_;
  const KernelDef* def_;
  SessionParts session_;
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
  Gpu* input_gpu(int index) const { return GpuOf(&ArgMemoryTypes::inputs, index); }
  Gpu* output_gpu(int index) const { return GpuOf(&ArgMemoryTypes::outputs, index); }

 private:
  friend class OpKernelContext;

  Gpu* GpuOf(std::vector<MemoryType> ArgMemoryTypes::*args, int index) const {
    return gpu_ != nullptr && ((*memory_).*args).at(index) == DEVICE_MEMORY ? gpu_ : nullptr;
  }

  NodeInfoPtr node_;
  ResourceMgr* resources_;
  Env* env_;
  Gpu* gpu_ = nullptr;
  std::unique_ptr<const ArgMemoryTypes> memory_;  // Null for a CPU kernel.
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
  OpKernelContext(const OpKernelContext&) = delete;
  OpKernelContext& operator=(const OpKernelContext&) = delete;

  const OpKernel& op_kernel() const { return *kernel_; }
  int num_inputs() const { return kernel_->num_inputs(); }
  int num_outputs() const { return kernel_->num_outputs(); }
  DataType input_dtype(int index) const { return BaseType(kernel_->input_type(index)); }
  DataType expected_output_dtype(int index) const { return BaseType(kernel_->output_type(index)); }

  // Inputs. A kernel never writes to them, except through a ref or after forwarding.

  virtual const Tensor& input(int index) const = 0;
  Status input(std::string_view name, const Tensor** tensor) const;
  Status input_list(std::string_view name, OpInputList* list) const;

  // False for a dead input, which only Merge sees.
  virtual bool has_input(int index) const = 0;

  // Outputs. The pointers stay valid during Compute. New numbers are uninitialised, and in the
  // memory that the kernel's registration gives that output.

  virtual Status allocate_output(int index, const TensorShape& shape, Tensor** output) = 0;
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
  virtual Status forward_input_or_allocate_output(absl::Span<const int> candidates, int index,
                                                  const TensorShape& shape, Tensor** output) = 0;
  Status forward_input_or_allocate_output(absl::Span<const std::string_view> candidates,
                                          std::string_view name, const TensorShape& shape,
                                          Tensor** output);

  // Shares the elements of `tensor`.
  void set_output(int index, Tensor tensor);
  Status set_output(std::string_view name, const Tensor& tensor);
  virtual Tensor* mutable_output(int index) = 0;
  Status mutable_output(std::string_view name, Tensor** tensor);

  // Scratch space on the kernel's device, which may also become an output.
  virtual Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                               AllocatorAttributes attributes) = 0;
  Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor) {
    return allocate_temp(dtype, shape, tensor, {});
  }

  // State that outlives the run, and the files that the session may read. See resource_mgr.h and
  // runtime/core/env.h.
  ResourceMgr* resource_manager() const { return kernel_->resources_; }
  Env* env() const { return kernel_->env_; }

  // The session's threads and its GPU, for plugins. See kernel_device.h. `Device` is
  // Eigen::ThreadPoolDevice or, in a GPU kernel, Eigen::GpuDevice.

  DeviceBase* device() const;
  const Eigen::ThreadPoolDevice& eigen_cpu_device() const;
  virtual const Eigen::GpuDevice& eigen_gpu_device() const = 0;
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
  virtual std::mutex* input_ref_mutex(int index) const = 0;

  // The variable's tensor. Writing to its elements during Compute changes the variable.
  virtual Tensor mutable_input(int index, bool lock_held) const = 0;

  // Passes the input on as it is, whether ref or tensor.
  virtual void forward_ref_input_to_ref_output(int input_index, int output_index) = 0;

 protected:
  explicit OpKernelContext(const OpKernel* kernel) : kernel_(kernel) {}
  ~OpKernelContext() = default;

 private:
  const OpKernel* kernel_;
};

inline const Tensor& OpInputList::operator[](int index) const {
  return context_->input(range_.begin + index);
}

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
