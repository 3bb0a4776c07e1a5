// Convolutions by cuDNN.
#ifndef GRAPHRUN_KERNELS_GPU_CUDA_DNN_H_
#define GRAPHRUN_KERNELS_GPU_CUDA_DNN_H_

#include <map>
#include <memory>

#include "kernels/gpu/backend.h"

struct cudnnContext;

namespace graphrun::gpu {

// Not thread-safe. Errors are thrown.
class Dnn {
 public:
  explicit Dnn(Gpu* gpu);

  void Convolve(const Convolution& convolution, float* input, float* filter, float* output);

 private:
  class Prepared;

  Gpu* gpu_;
  std::shared_ptr<cudnnContext> handle_;
  std::map<Convolution, std::shared_ptr<const Prepared>> prepared_;
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_CUDA_DNN_H_
