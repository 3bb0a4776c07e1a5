#include "kernels/gpu/cuda/eigen_device.h"

#include <map>
#include <mutex>

#define EIGEN_USE_GPU
#include <unsupported/Eigen/CXX11/Tensor>

#include "kernels/gpu/cuda/cuda_status.h"
#include "runtime/core/memory_space.h"

namespace graphrun::gpu {
namespace {

// Asking takes milliseconds.
const cudaDeviceProp& PropertiesOfCurrentDevice() {
  static std::mutex mutex;
  static auto* const known = new std::map<int, cudaDeviceProp>;
  int device = 0;
  OrThrow(GRAPHRUN_CUDA(cudaGetDevice, &device));
  const std::lock_guard lock(mutex);
  if (!known->contains(device)) {
    cudaDeviceProp properties{};
    OrThrow(GRAPHRUN_CUDA(cudaGetDeviceProperties, &properties, device));
    known->emplace(device, properties);
  }
  return known->at(device);
}

class EigenStream final : public Eigen::StreamInterface {
 public:
  explicit EigenStream(Gpu* gpu)
      : gpu_(gpu),
        stream_(static_cast<cudaStream_t>(gpu->stream())),
        properties_(PropertiesOfCurrentDevice()) {}

  const Eigen::GpuDevice& device() const { return device_; }

  const cudaStream_t& stream() const override { return stream_; }
  const cudaDeviceProp& deviceProperties() const override { return properties_; }

  void* allocate(size_t bytes) const override {
    Tensor block = OrThrow(AllocateIn(gpu_, DT_UINT8, {static_cast<int64_t>(bytes)}));
    void* const memory = block.data();
    blocks_.emplace(memory, std::move(block));
    return memory;
  }

  void deallocate(void* memory) const override { blocks_.erase(memory); }

  void* scratchpad() const override {
    if (scratchpad_ == nullptr) scratchpad_ = allocate(Eigen::kGpuScratchSize);
    return scratchpad_;
  }

  unsigned int* semaphore() const override {
    if (semaphore_ == nullptr) {
      semaphore_ = static_cast<unsigned int*>(allocate(sizeof *semaphore_));
      OrThrow(GRAPHRUN_CUDA(cudaMemsetAsync, semaphore_, 0, sizeof *semaphore_, stream_));
    }
    return semaphore_;
  }

 private:
  Gpu* gpu_;
  cudaStream_t stream_;
  const cudaDeviceProp& properties_;
  Eigen::GpuDevice device_{this};
  mutable std::map<void*, Tensor> blocks_;
  mutable void* scratchpad_ = nullptr;
  mutable unsigned int* semaphore_ = nullptr;
};

}  // namespace

std::shared_ptr<const Eigen::GpuDevice> MakeEigenDevice(Gpu* gpu) {
  const auto stream = std::make_shared<EigenStream>(gpu);
  return {stream, &stream->device()};
}

}  // namespace graphrun::gpu
