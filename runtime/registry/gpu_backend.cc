#include "runtime/registry/gpu_backend.h"

#include <dlfcn.h>

#include <atomic>
#include <filesystem>

#include "runtime/registry/plugin.h"

namespace graphrun {
namespace {

std::atomic<GpuOpener> gpu_opener = nullptr;

std::string FolderOfThisLibrary() {
  Dl_info info{};
  if (dladdr(&gpu_opener, &info) == 0) return {};
  return std::filesystem::path(info.dli_fname).parent_path();
}

std::atomic<std::string (*)()> folder_of_backend = FolderOfThisLibrary;

Status LoadBackend() {
  return LoadPlugin(std::filesystem::path(folder_of_backend.load()()) / "libgraphrun_gpu.so");
}

}  // namespace

void SetFolderOfGpuBackend(std::string (*folder)()) { folder_of_backend = folder; }

bool RegisterGpuBackend(GpuOpener open) {
  GpuOpener none = nullptr;
  gpu_opener.compare_exchange_strong(none, open);
  return true;
}

Status LoadGpuKernels() {
  // Once, so that a second thread waits for the kernels as well as for the opener.
  static const auto* const result = new Status(gpu_opener != nullptr ? OkStatus() : LoadBackend());
  if (result->ok() && gpu_opener != nullptr) return OkStatus();
  return errors::Unavailable("the GPU back end cannot be loaded: ",
                             result->ok() ? "its library is not one" : result->message());
}

StatusOr<std::shared_ptr<Gpu>> OpenGpu(const GpuOptions& options) {
  TF_RETURN_IF_ERROR(LoadGpuKernels());
  return gpu_opener.load()(options);
}

}  // namespace graphrun
