#include "runtime/registry/gpu_backend.h"

#include <dlfcn.h>

#include <atomic>

#include "runtime/registry/modules.h"
#include "runtime/registry/plugin.h"

namespace graphrun {
namespace {

std::atomic<GpuOpener> gpu_opener = nullptr;

const void* LibraryOf(const void* function) {
  Dl_info info{};
  dladdr(function, &info);
  return info.dli_fbase;
}

}  // namespace

bool IsOfGpuBackend(const KernelDef& kernel) {
  return LibraryOf(reinterpret_cast<const void*>(kernel.factory)) ==
         LibraryOf(reinterpret_cast<const void*>(gpu_opener.load()));
}

bool RegisterGpuBackend(GpuOpener open) {
  GpuOpener none = nullptr;
  gpu_opener.compare_exchange_strong(none, open);
  return true;
}

Status LoadGpuKernels() {
  // Once, so that a second thread waits for the kernels as well as for the opener.
  static const auto* const result =
      new Status(gpu_opener != nullptr ? OkStatus() : LoadPlugin(PathOfModule("gpu")));
  if (result->ok() && gpu_opener != nullptr) return OkStatus();
  return errors::Unavailable("the GPU back end cannot be loaded: ",
                             result->ok() ? "its library is not one" : result->message());
}

StatusOr<std::shared_ptr<Gpu>> OpenGpu(const GpuOptions& options) {
  TF_RETURN_IF_ERROR(LoadGpuKernels());
  return gpu_opener.load()(options);
}

}  // namespace graphrun
