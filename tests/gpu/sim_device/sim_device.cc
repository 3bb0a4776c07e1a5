// A stand-in for a GPU, for tests: `--plugin libsim_device.so --device gpu`. It runs the bodies of
// the real kernels on the host, but keeps the rules of a device:
//  - Its memory faults when touched, except by the work in its queue.
//  - Work runs only when something waits for it, so a result that is read too soon is missing.
//  - New memory holds NaNs.
#include "tests/gpu/sim_device/sim_device.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstring>
#include <mutex>
#include <string_view>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "kernels/gpu/host_launch.h"
#include "runtime/registry/gpu_backend.h"
#include "tests/gpu/sim_device/stand_ins.h"

namespace graphrun::gpu {
namespace {

constexpr size_t kSimMemoryBytes = size_t{16} << 30;

SimCounts sim_counts;

using Launches = std::vector<std::function<void()>>;
thread_local Launches* recorded_launches = nullptr;

void ReportFault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  constexpr std::string_view kMessage =
      "host code touched the memory of the simulated device; does a kernel lack a HostMemory?\n";
  // The handler has been reset, so the instruction faults again and ends the process.
  if (info->si_code != SEGV_ACCERR) return;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
}

class SimDevice final : public Backend {
 public:
  explicit SimDevice(char* memory) : memory_(memory) {}
  ~SimDevice() override { munmap(memory_, kSimMemoryBytes); }

  void Enqueue(std::function<void()> work) {
    if (recorded_launches != nullptr) return recorded_launches->push_back(std::move(work));
    constexpr size_t kMaxQueued = 1024;
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
    if (queue_.size() >= kMaxQueued) Drain();
  }

  void* Allocate(size_t bytes) override {
    const std::lock_guard lock(mutex_);
    if (bytes > kSimMemoryBytes) return nullptr;
    std::vector<char*>& blocks = free_[SizeClass(bytes)];
    if (blocks.empty()) {
      const size_t rounded = size_t{1} << SizeClass(bytes);
      if (rounded > kSimMemoryBytes - used_) return nullptr;
      blocks.push_back(memory_ + std::exchange(used_, used_ + rounded));
    }
    char* const block = blocks.back();
    blocks.pop_back();
    sim_counts.live_bytes += static_cast<int64_t>(bytes);
    queue_.emplace_back([block, bytes] { std::memset(block, 0xff, bytes); });
    return block;
  }

  void Deallocate(void* memory, size_t bytes) override {
    const std::lock_guard lock(mutex_);
    sim_counts.live_bytes -= static_cast<int64_t>(bytes);
    free_[SizeClass(bytes)].push_back(static_cast<char*>(memory));
  }

  Status Upload(const void* host, void* device, size_t bytes) override {
    ++sim_counts.uploads;
    Enqueue([device, staged = std::string(static_cast<const char*>(host), bytes)] {
      std::memcpy(device, staged.data(), staged.size());
    });
    return OkStatus();
  }

  Status Download(const void* device, void* host, size_t bytes) override {
    ++sim_counts.downloads;
    Enqueue([=] { std::memcpy(host, device, bytes); });
    return Synchronize();
  }

  Status Synchronize() override {
    const std::lock_guard lock(mutex_);
    Drain();
    return OkStatus();
  }

  StatusOr<std::function<Status()>> Record(absl::FunctionRef<Status()> enqueue) override {
    const auto launches = std::make_shared<Launches>();
    recorded_launches = launches.get();
    const absl::Cleanup stop = [] { recorded_launches = nullptr; };
    TF_RETURN_IF_ERROR(enqueue());
    return std::function<Status()>([this, launches] {
      ++sim_counts.replays;
      Enqueue([launches] {
        for (const std::function<void()>& launch : *launches) launch();
      });
      return OkStatus();
    });
  }

  void* stream() const override { return nullptr; }
  bool multiplies_bfloat16() const override { return true; }
  bool UsesTf32(bool /*may_use_tf32*/) const override { return false; }

  Status Multiply(const Gemm& gemm) override {
    TF_RETURN_IF_ERROR(CheckAsCublasWould(gemm));
    Enqueue([gemm] { MultiplyOnHost(gemm); });
    return OkStatus();
  }

  Status Convolve(const Convolution& convolution, float* input, float* filter,
                  float* output) override {
    TF_RETURN_IF_ERROR(CheckAsCudnnWould(convolution));
    Enqueue([=] { ConvolveOnHost(convolution, input, filter, output); });
    return OkStatus();
  }

 private:
  static size_t SizeClass(size_t bytes) { return std::bit_width(std::max(bytes, kAlignment) - 1); }

  void Drain() {
    mprotect(memory_, used_, PROT_READ | PROT_WRITE);
    for (const std::function<void()>& work : queue_) work();
    queue_.clear();
    mprotect(memory_, used_, PROT_NONE);
  }

  char* const memory_;
  std::mutex mutex_;
  size_t used_ = 0;
  std::array<std::vector<char*>, 64> free_;  // By the logarithm of their size.
  Launches queue_;
};

StatusOr<std::shared_ptr<Gpu>> OpenSimDevice(const GpuOptions& options) {
  if (options.number > 0)
    return errors::Unavailable("there is no gpu:", options.number, " among 1");
  struct sigaction action {};
  action.sa_sigaction = ReportFault;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
  void* const memory =
      mmap(nullptr, kSimMemoryBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return errors::ResourceExhausted("no room for the simulated device");
  return std::make_shared<SimDevice>(static_cast<char*>(memory));
}

[[maybe_unused]] const bool kSimIsRegistered = RegisterGpuBackend(OpenSimDevice);

}  // namespace

void EnqueueOnHost(Gpu& gpu, std::function<void()> work) {
  static_cast<SimDevice&>(gpu).Enqueue(std::move(work));
}

const SimCounts* GraphrunSimCounts() { return &sim_counts; }

}  // namespace graphrun::gpu
