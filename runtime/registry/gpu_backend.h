// Finds the GPU back end, a library of its own that is loaded only when a GPU is asked for.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_GPU_BACKEND_H_
#define GRAPHRUN_RUNTIME_REGISTRY_GPU_BACKEND_H_

#include <memory>
#include <string>

#include "runtime/core/gpu.h"
#include "runtime/registry/kernel_registry.h"

namespace graphrun {

struct GpuOptions {
  int number = -1;  // As SessionOptions::gpu_number.
  bool allow_tf32 = false;
};

// The error says why no GPU can be used.
using GpuOpener = StatusOr<std::shared_ptr<Gpu>> (*)(const GpuOptions&);

// A back end calls this as it loads, and registers its kernels. The first one stays. Returns true,
// so that it can initialise a static variable.
bool RegisterGpuBackend(GpuOpener open);

// Unless a plugin has brought a back end, loads the one beside graphrun's library. That is enough
// for placement, and needs no GPU, driver or CUDA library.
Status LoadGpuKernels();

StatusOr<std::shared_ptr<Gpu>> OpenGpu(const GpuOptions& options);

// False for the kernel of a plugin, of which nothing is known.
bool IsOfGpuBackend(const KernelDef& kernel);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_GPU_BACKEND_H_
