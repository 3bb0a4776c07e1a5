// The CUDA back end: a stream, a memory pool and the libraries' handles, for one session.
#include <cuda.h>

#include <limits>
#include <mutex>
#include <optional>

#include "kernels/gpu/cuda/blas.h"
#include "kernels/gpu/cuda/cuda_status.h"
#include "kernels/gpu/cuda/dnn.h"
#include "kernels/gpu/cuda/eigen_device.h"
#include "kernels/gpu/cuda/shared_library.h"
#include "kernels/gpu/cuda/staging.h"
#include "runtime/core/exceptions.h"
#include "runtime/registry/gpu_backend.h"

namespace graphrun::gpu {
namespace {

// The driver's own functions, since with cudaSetDevice, going back to a thread's former device
// would make a context there.
#define DRIVER_FUNCTION(function) GRAPHRUN_FUNCTION_IN("libcuda.so.1", function)

// While the thread records. It is a stream of its own, so that other threads go on meanwhile.
thread_local cudaStream_t recording_stream = nullptr;

CUcontext CurrentContext() {
  CUcontext context = nullptr;
  DRIVER_FUNCTION(cuCtxGetCurrent)(&context);
  return context;
}

std::string CudaRelease(int version) { return StrCat(version / 1000, ".", version % 1000 / 10); }

// The device that `number` stands for, or why it will not do.
StatusOr<int> UsableDevice(int number) {
  constexpr int kOldestCapability = 75;
  int driver = 0;
  TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaDriverGetVersion, &driver));
  if (driver == 0) return errors::Unavailable("no NVIDIA driver is installed");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    return errors::Unavailable("the NVIDIA driver is for CUDA ", CudaRelease(driver),
                               ", but graphrun was built with CUDA ", CudaRelease(CUDART_VERSION));
  }
  int device = number;
  int count = 0;
  int major = 0;
  int minor = 0;
  int has_pools = 0;
  TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaGetDeviceCount, &count));
  if (number >= count) return errors::Unavailable("there is no gpu:", number, " among ", count);
  if (number < 0) TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaGetDevice, &device));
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
    if (stream_ == nullptr) return;
    const ScopedGpu on_gpu(this);
    Synchronize().IgnoreError();
    dnn_.reset();
    blas_.reset();
    staging_.reset();
    pool_.reset();
    stream_.reset();
  }

  Status Open() {
    TF_ASSIGN_OR_RETURN(const int device, UsableDevice(options_.number));
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaDeviceGetAttribute, &major_capability_,
                                     cudaDevAttrComputeCapabilityMajor, device));
    CUcontext previous = CurrentContext();
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaSetDevice, device));
    context_ = CurrentContext();
    Leave(previous);
    const ScopedGpu on_gpu(this);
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
    return TryAKernel();
  }

  void* Enter() const override {
    CUcontext previous = CurrentContext();
    if (previous != context_) DRIVER_FUNCTION(cuCtxSetCurrent)(context_);
    return previous;
  }

  void Leave(void* previous) const override {
    if (previous != context_) DRIVER_FUNCTION(cuCtxSetCurrent)(static_cast<CUcontext>(previous));
  }

  void* Allocate(size_t bytes) override {
    const ScopedGpu on_gpu(this);
    void* memory = nullptr;
    const Status status =
        GRAPHRUN_CUDA(cudaMallocFromPoolAsync, &memory, bytes, pool_.get(), stream_.get());
    if (errors::IsResourceExhausted(status)) return nullptr;
    OrThrow(status);
    return memory;
  }

  void Deallocate(void* memory, size_t /*bytes*/) override {
    const ScopedGpu on_gpu(this);
    GRAPHRUN_CUDA(cudaFreeAsync, memory, stream_.get()).IgnoreError();
  }

  Status Upload(const void* host, void* device, size_t bytes) override {
    const ScopedGpu on_gpu(this);
    return staging_->Upload(static_cast<const char*>(host), static_cast<char*>(device), bytes);
  }

  Status Download(const void* device, void* host, size_t bytes) override {
    const ScopedGpu on_gpu(this);
    return staging_->Download(static_cast<const char*>(device), static_cast<char*>(host), bytes);
  }

  Status Synchronize() override {
    const ScopedGpu on_gpu(this);
    return GRAPHRUN_CUDA(cudaStreamSynchronize, stream_.get());
  }

  StatusOr<std::function<Status()>> Record(absl::FunctionRef<Status()> enqueue) override {
    const ScopedGpu on_gpu(this);
    cudaStream_t stream = nullptr;
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking));
    const std::shared_ptr<CUstream_st> stream_owner(stream, cudaStreamDestroy);
    // The relaxed mode lets the thread take memory from the pool, on the session's stream.
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaStreamBeginCapture, stream, cudaStreamCaptureModeRelaxed));
    recording_stream = stream;
    Status status;
    try {
      status = enqueue();
    } catch (...) {
      status = errors::FromCurrentException();
    }
    recording_stream = nullptr;
    cudaGraph_t graph = nullptr;
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaStreamEndCapture, stream, &graph));
    const std::shared_ptr<CUgraph_st> graph_owner(graph, cudaGraphDestroy);
    TF_RETURN_IF_ERROR(status);

    cudaGraphExec_t instance = nullptr;
    TF_RETURN_IF_ERROR(GRAPHRUN_CUDA(cudaGraphInstantiateWithFlags, &instance, graph, 0));
    const std::shared_ptr<CUgraphExec_st> owner(instance,
                                                [gpu = shared_from_this()](cudaGraphExec_t done) {
                                                  const ScopedGpu while_destroying(gpu.get());
                                                  cudaGraphExecDestroy(done);
                                                });
    return std::function<Status()>([this, owner] {
      const ScopedGpu while_launching(this);
      return GRAPHRUN_CUDA(cudaGraphLaunch, owner.get(), stream_.get());
    });
  }

  void* stream() const override {
    return recording_stream != nullptr ? recording_stream : stream_.get();
  }

  std::shared_ptr<const Eigen::GpuDevice> NewEigenDevice() override {
    return MakeEigenDevice(this);
  }

  Status Multiply(const Gemm& gemm) override {
    return WithLibraries([&] {
      if (!blas_) blas_.emplace(this);
      blas_->Multiply(WithSessionPrecision(gemm));
    });
  }

  bool multiplies_bfloat16() const override { return major_capability_ >= 8; }

  bool UsesTf32(bool may_use_tf32) const override {
    return (may_use_tf32 || options_.allow_tf32) && major_capability_ >= 8;
  }

  Status Convolve(const Convolution& convolution, float* input, float* filter,
                  float* output) override {
    return WithLibraries([&] {
      if (!dnn_) dnn_.emplace(this);
      dnn_->Convolve(WithSessionPrecision(convolution), input, filter, output);
    });
  }

 private:
  // Only a launch shows whether there is code for this GPU that the driver can load. An older
  // driver runs a newer toolkit's machine code, but cannot compile its PTX.
  Status TryAKernel() try {
    void* const memory = Allocate(1);
    if (memory == nullptr) return errors::ResourceExhausted("it has no free memory");
    const std::shared_ptr<void> freed(memory, [this](void* block) { Deallocate(block, 1); });
    const char zero = 0;
    OrThrow(Fill(&zero, memory, 1, {{1, 0, 1}}));
    return Synchronize();
  } catch (const StatusError& error) {
    int driver = 0;
    GRAPHRUN_CUDA(cudaDriverGetVersion, &driver).IgnoreError();
    if (driver >= CUDART_VERSION) return error.status;
    return errors::Unavailable(error.status.message(), "; update the driver from CUDA ",
                               CudaRelease(driver), " to ", CudaRelease(CUDART_VERSION),
                               ", or build with this GPU in CMAKE_CUDA_ARCHITECTURES");
  }

  template <typename Problem>
  Problem WithSessionPrecision(Problem problem) const {
    problem.may_use_tf32 = UsesTf32(problem.may_use_tf32);
    return problem;
  }

  template <typename Work>
  Status WithLibraries(Work work) {
    const std::lock_guard lock(libraries_mutex_);
    const ScopedGpu on_gpu(this);
    try {
      work();
    } catch (...) {
      return errors::FromCurrentException();
    }
    return OkStatus();
  }

  const GpuOptions options_;
  int major_capability_ = 0;
  CUcontext context_ = nullptr;
  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;
  std::unique_ptr<Staging> staging_;
  std::mutex libraries_mutex_;
  std::optional<Blas> blas_;
  std::optional<Dnn> dnn_;
};

StatusOr<std::shared_ptr<Gpu>> OpenCuda(const GpuOptions& options) try {
  auto backend = std::make_shared<CudaBackend>(options);
  const Status status = backend->Open();
  if (status.ok()) return backend;
  return errors::Unavailable("there is no usable GPU: ", status.message());
} catch (...) {
  return errors::FromCurrentException();
}

[[maybe_unused]] const bool kIsRegistered = RegisterGpuBackend(OpenCuda);

}  // namespace
}  // namespace graphrun::gpu
