#include "runtime/core/gpu.h"

#include "absl/cleanup/cleanup.h"

namespace graphrun {
namespace {

class GpuBuffer final : public TensorBuffer {
 public:
  GpuBuffer(Gpu* gpu, size_t bytes)
      : TensorBuffer(gpu->Allocate(bytes), bytes, Kind::kOwned, gpu),
        owner_(gpu->shared_from_this()) {}

  ~GpuBuffer() override {
    if (data() != nullptr) owner_->Deallocate(data(), size());
  }

 private:
  std::shared_ptr<Gpu> owner_;
};

struct RecordedMemory {
  std::vector<BufferRef>* buffers;
  size_t bytes_left;
};

thread_local RecordedMemory* recorded_memory = nullptr;

}  // namespace

StatusOr<GpuRecording> GpuRecording::Make(Gpu* gpu, size_t max_bytes,
                                          absl::FunctionRef<Status()> enqueue) {
  GpuRecording recording;
  RecordedMemory memory{&recording.buffers_, max_bytes};
  recorded_memory = &memory;
  const absl::Cleanup stop = [] { recorded_memory = nullptr; };
  TF_ASSIGN_OR_RETURN(recording.replay_, gpu->Record(enqueue));
  return recording;
}

bool GpuRecording::IsUnderWay() { return recorded_memory != nullptr; }

StatusOr<BufferRef> AllocateGpuBuffer(Gpu* gpu, DataType dtype, const TensorShape& shape,
                                      size_t bytes) {
  if (!DataTypeCanUseMemcpy(dtype)) return errors::Internal("a GPU cannot hold ", dtype);
  if (recorded_memory != nullptr) {
    for (const BufferRef& held : *recorded_memory->buffers) {
      if (held->size() == bytes && held.IsUnique()) return held;
    }
    if (bytes > recorded_memory->bytes_left) return errors::ResourceExhausted("too much to record");
    recorded_memory->bytes_left -= bytes;
  }
  BufferRef buffer(new GpuBuffer(gpu, bytes));
  if (buffer->data() == nullptr) {
    return errors::ResourceExhausted("out of GPU memory for a tensor ", dtype, shape, " of ", bytes,
                                     " bytes");
  }
  if (recorded_memory != nullptr) recorded_memory->buffers->push_back(buffer);
  return buffer;
}

}  // namespace graphrun
