// The CUDA back end: a stream, a memory pool and the libraries' handles, for one session.
#include <limits>
#include <mutex>
#include <optional>

#include "kernels/gpu/cuda/blas.h"
#include "kernels/gpu/cuda/cuda_status.h"
#include "kernels/gpu/cuda/dnn.h"
#include "kernels/gpu/cuda/eigen_device.h"
#include "kernels/gpu/cuda/staging.h"
#include "runtime/core/exceptions.h"
#include "runtime/registry/gpu_backend.h"

namespace graphrun::gpu {
namespace {

// The calling thread's current device, or why it will not do.
StatusOr<int> UsableDevice() {
  constexpr int kOldestCapability = 75;
  int driver = 0;
  TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaDriverGetVersion, &driver));
  if (driver == 0) return errors::Unavailable("no NVIDIA driver is installed");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    return errors::Unavailable("the NVIDIA driver is for CUDA ", driver / 1000,
                               ", but graphrun was built with CUDA ", CUDART_VERSION / 1000);
  }
  int device = 0;
  int major = 0;
  int minor = 0;
  int has_pools = 0;
  TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaGetDevice, &device));
  for (const auto& [value, attribute] : {std::pair{&major, cudaDevAttrComputeCapabilityMajor},
                                         std::pair{&minor, cudaDevAttrComputeCapabilityMinor},
                                         std::pair{&has_pools, cudaDevAttrMemoryPoolsSupported}}) {
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaDeviceGetAttribute, value, attribute, device));
  }
  if (10 * major + minor < kOldestCapability) {
    return errors::Unavailable("its compute capability is ", major, ".", minor, ", below 7.5");
  }
  if (has_pools == 0) return errors::Unavailable("its driver has no stream-ordered allocator");
  return device;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const GpuOptions& options) : options_(options) {}

  // Here and in Deallocate a failure has nowhere to go. It means that the context is lost, which
  // every later call reports.
  ~CudaBackend() override {
    if (stream_ != nullptr) Synchronize().IgnoreError();
  }

  Status Open() {
    TF_ASSIGN_OR_RETURN(const int device, UsableDevice());
    cudaStream_t stream = nullptr;
    // A blocking stream stays in order with the default one, on which many custom ops launch.
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaStreamCreateWithFlags, &stream, cudaStreamDefault));
    stream_.reset(stream, cudaStreamDestroy);

    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaMemPoolCreate, &pool, &properties));
    pool_.reset(pool, cudaMemPoolDestroy);
    // By default a pool gives its free memory back at every synchronisation.
    uint64_t keep = std::numeric_limits<uint64_t>::max();
    TF_RETURN_IF_ERROR(
        GRAPHRUN_CUDA(cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep));

    TF_ASSIGN_OR_RETURN(staging_, Staging::Create(stream));
    return OkStatus();
  }

  void* Allocate(size_t bytes) override {
    void* memory = nullptr;
    const Status status =
        GRAPHRUN_CUDA(cudaMallocFromPoolAsync, &memory, bytes, pool_.get(), stream_.get());
    if (errors::IsResourceExhausted(status)) return nullptr;
    OrThrow(status);
    return memory;
  }

  void Deallocate(void* memory, size_t /*bytes*/) override {
    GRAPHRUN_CUDA(cudaFreeAsync, memory, stream_.get()).IgnoreError();
  }

  Status Upload(const void* host, void* device, size_t bytes) override {
    return staging_->Upload(static_cast<const char*>(host), static_cast<char*>(device), bytes);
  }

  Status Download(const void* device, void* host, size_t bytes) override {
    return staging_->Download(static_cast<const char*>(device), static_cast<char*>(host), bytes);
  }

  Status Synchronize() override { return GRAPHRUN_CUDA(cudaStreamSynchronize, stream_.get()); }

  void* stream() const override { return stream_.get(); }

  std::shared_ptr<const Eigen::GpuDevice> NewEigenDevice() override {
    return MakeEigenDevice(this);
  }

  Status Multiply(const Gemm& gemm) override {
    return WithLibraries([&] {
      if (!blas_) blas_.emplace(*this, options_.allow_tf32);
      blas_->Multiply(gemm);
    });
  }

  Status Convolve(const Convolution& convolution, float* input, float* filter,
                  float* output) override {
    return WithLibraries([&] {
      if (!dnn_) dnn_.emplace(this, options_.allow_tf32);
      dnn_->Convolve(convolution, input, filter, output);
    });
  }

 private:
  template <typename Work>
  Status WithLibraries(Work work) {
    const std::lock_guard lock(libraries_mutex_);
    try {
      work();
    } catch (...) {
      return errors::FromCurrentException();
    }
    return OkStatus();
  }

  const GpuOptions options_;
  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;
  std::unique_ptr<Staging> staging_;
  std::mutex libraries_mutex_;
  std::optional<Blas> blas_;
  std::optional<Dnn> dnn_;
};

StatusOr<std::shared_ptr<Gpu>> OpenCuda(const GpuOptions& options) {
  auto backend = std::make_shared<CudaBackend>(options);
  const Status status = backend->Open();
  if (status.ok()) return backend;
  return errors::Unavailable("there is no usable GPU: ", status.message());
}

[[maybe_unused]] const bool kIsRegistered = RegisterGpuBackend(OpenCuda);

}  // namespace
}  // namespace graphrun::gpu
