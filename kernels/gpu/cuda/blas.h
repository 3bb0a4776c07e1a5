// Matrix products by cuBLASLt.
#ifndef GRAPHRUN_KERNELS_GPU_CUDA_BLAS_H_
#define GRAPHRUN_KERNELS_GPU_CUDA_BLAS_H_

#include <map>
#include <memory>

#include "kernels/gpu/backend.h"

struct cublasLtContext;

namespace graphrun::gpu {

// Not thread-safe. Errors are thrown.
class Blas {
 public:
  explicit Blas(Gpu* gpu);

  void Multiply(const Gemm& gemm);

 private:
  class Prepared;
  using Key = std::array<int64_t, 20>;

  Gpu* gpu_;
  std::shared_ptr<cublasLtContext> handle_;
  std::map<Key, std::shared_ptr<Prepared>> prepared_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_CUDA_BLAS_H_
