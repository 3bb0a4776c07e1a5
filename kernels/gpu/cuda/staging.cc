#include "kernels/gpu/cuda/staging.h"

#include <algorithm>
#include <cstring>

#include "kernels/gpu/cuda/cuda_status.h"
#include "runtime/core/parallel.h"

namespace graphrun::gpu {
namespace {

// One core copies several times more slowly than the bus.
void CopyOnHost(char* to, const char* from, size_t bytes) {
  constexpr double kCyclesPerByte = 0.25;
  ParallelFor(static_cast<int64_t>(bytes), kCyclesPerByte, [=](int64_t begin, int64_t end) {
    std::memcpy(to + begin, from + begin, end - begin);
  });
}

}  // namespace

StatusOr<std::unique_ptr<Staging>> Staging::Create(cudaStream_t stream) {
  std::unique_ptr<Staging> staging(new Staging(stream));
  for (Pair* pair : {&staging->uploads_, &staging->downloads_}) {
    for (Buffer& buffer : pair->buffers) {
      void* memory = nullptr;
      TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaMallocHost, &memory, kBufferBytes));
      buffer.memory.reset(static_cast<char*>(memory), cudaFreeHost);
      cudaEvent_t event = nullptr;
      TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming));
      buffer.done.reset(event, cudaEventDestroy);
    }
  }
  return staging;
}

Status Staging::Upload(const char* host, char* device, size_t bytes) {
  constexpr size_t kAlignment = 256;
  const std::lock_guard lock(uploads_.mutex);
  for (size_t sent = 0, size = 0; sent < bytes; sent += size) {
    if (used_ == kBufferBytes) {
      // Waiting for an event that was never recorded returns at once.
      TF_RETURN_IF_ERROR(
          GRAPHRUN_CUDA(cudaEventRecord, uploads_.buffers[current_].done.get(), stream_));
      TF_RETURN_IF_ERROR(
          GRAPHRUN_CUDA(cudaEventSynchronize, uploads_.buffers[1 - current_].done.get()));
      current_ = 1 - current_;
      used_ = 0;
    }
    char* const pinned = uploads_.buffers[current_].memory.get() + used_;
    size = std::min(bytes - sent, kBufferBytes - used_);
    used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
    CopyOnHost(pinned, host + sent, size);
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaMemcpyAsync, device + sent, pinned, size,
                                     cudaMemcpyHostToDevice, stream_));
  }
  return OkStatus();
}

Status Staging::Download(const char* device, char* host, size_t bytes) {
  const std::lock_guard lock(downloads_.mutex);
  const auto buffer_for = [this](size_t start) -> Buffer& {
    return downloads_.buffers[start / kBufferBytes % 2];
  };
  const auto request = [&](size_t start) -> Status {
    if (start >= bytes) return OkStatus();
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaMemcpyAsync, buffer_for(start).memory.get(),
                                     device + start, std::min(kBufferBytes, bytes - start),
                                     cudaMemcpyDeviceToHost, stream_));
    return GRAPHRUN_CUDA(cudaEventRecord, buffer_for(start).done.get(), stream_);
  };
  TF_RETURN_IF_ERROR(request(0));
  for (size_t start = 0; start < bytes; start += kBufferBytes) {
    TF_RETURN_IF_ERROR(request(start + kBufferBytes));
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaEventSynchronize, buffer_for(start).done.get()));
    CopyOnHost(host + start, buffer_for(start).memory.get(), std::min(kBufferBytes, bytes - start));
  }
  return OkStatus();
}

}  // namespace graphrun::gpu
