// What the runtime needs of a GPU. kernels/gpu/ has the implementation.
#ifndef GRAPHRUN_RUNTIME_CORE_GPU_H_
#define GRAPHRUN_RUNTIME_CORE_GPU_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "runtime/core/allocator.h"
#include "runtime/core/data_type.h"
#include "runtime/core/tensor_buffer.h"
#include "runtime/core/tensor_shape.h"

namespace Eigen {
struct GpuDevice;
}  // namespace Eigen

namespace graphrun {

// One of the nested loops of a copy. Steps are in bytes.
struct CopyLoop {
  int64_t count = 1;
  int64_t from_step = 0;
  int64_t to_step = 0;
};

// One session's use of a GPU: a pool of memory and a single stream. Everything, allocation and
// freeing included, takes effect in the order of the calls, and only Download and Synchronize wait
// for it. So memory may be freed as soon as the work that uses it has been enqueued, and any thread
// may use what another has enqueued. Thread-safe. Its tensors keep it alive.
class Gpu : public Allocator, public std::enable_shared_from_this<Gpu> {
 public:
  // The caller may reuse `host` at once.
  virtual Status Upload(const void* host, void* device, size_t bytes) = 0;
  virtual Status Download(const void* device, void* host, size_t bytes) = 0;

  // Within its memory. `loops` are outermost first, and none is empty.
  virtual Status Copy(const void* from, void* to, int element_bytes,
                      absl::Span<const CopyLoop> loops) = 0;

  // The same with every element set to `*element`, which is in host memory.
  virtual Status Fill(const void* element, void* to, int element_bytes,
                      absl::Span<const CopyLoop> loops) = 0;

  virtual Status Synchronize() = 0;

  // Calls `enqueue`, and keeps the launches that it makes in place of doing them. The result
  // enqueues them all. See GpuRecording, which looks after their memory.
  virtual StatusOr<std::function<Status()>> Record(absl::FunctionRef<Status()> enqueue) = 0;

  // The cudaStream_t that kernels must launch on.
  virtual void* stream() const = 0;

  // Make it the calling thread's current device, and undo that with what Enter gave. See ScopedGpu.
  virtual void* Enter() const { return nullptr; }
  virtual void Leave(void* /*previous*/) const {}

  // The stream and the pool as Eigen sees them, for plugins. It serves one thread. Null unless this
  // is a CUDA device.
  virtual std::shared_ptr<const Eigen::GpuDevice> NewEigenDevice() { return nullptr; }
};

// While it lives, the calling thread's launches go to this GPU, which may be null. A Gpu's own
// functions need none.
class ScopedGpu {
 public:
  explicit ScopedGpu(const Gpu* gpu)
      : gpu_(gpu), previous_(gpu != nullptr ? gpu->Enter() : nullptr) {}
  ScopedGpu(const ScopedGpu&) = delete;
  ScopedGpu& operator=(const ScopedGpu&) = delete;
  ~ScopedGpu() {
    if (gpu_ != nullptr) gpu_->Leave(previous_);
  }

 private:
  const Gpu* gpu_;
  void* previous_;
};

// Launches that can be enqueued again at the cost of one. It holds the memory of all tensors that
// were made while it recorded, so each replay writes those again.
class GpuRecording {
 public:
  // It fails if `enqueue` does, copies to or from the host, or needs more than `max_bytes`.
  static StatusOr<GpuRecording> Make(Gpu* gpu, size_t max_bytes,
                                     absl::FunctionRef<Status()> enqueue);

  static bool IsUnderWay();  // On this thread.

  Status Replay() const { return replay_(); }

 private:
  std::vector<BufferRef> buffers_;
  std::function<Status()> replay_;
};

// Uninitialised memory for a tensor that takes `bytes`, which is above zero.
StatusOr<BufferRef> AllocateGpuBuffer(Gpu* gpu, DataType dtype, const TensorShape& shape,
                                      size_t bytes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_GPU_H_
