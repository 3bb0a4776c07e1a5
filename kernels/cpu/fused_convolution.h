// A float convolution with a constant filter, packed once, and the steps fused into it. A matrix
// product is one with a window of a single tap.
#ifndef GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_

#include <optional>

#include "kernels/cpu/packed_filter.h"
#include "kernels/cpu/primitive_cache.h"
#include "kernels/cpu/program_runner.h"
#include "kernels/cpu/reduced_filter.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The CPU's engine for kernels/nn/packed_ops.h. Thread-safe.
class FusedConvolution {
 public:
  FusedConvolution(const AttrMap& attrs, const KernelEnvironment& environment);

  Status Run(OpKernelContext* context, const WindowShape& shape, const Tensor& source,
             const Tensor* addend, const TensorShape& output_shape);

  // The same on what `producer` makes of input 0, which then never reaches memory. Returns false,
  // and does nothing, unless this one is depthwise and the other is direct.
  StatusOr<bool> TryAfter(FusedConvolution* producer, const WindowShape& producer_shape,
                          OpKernelContext* context, const WindowShape& shape);

 private:
  ConvolutionOperands Operands() const { return {.bias = bias_.data(), .activation = activation_}; }
  Status ConvolveWithLibrary(const WindowShape& shape, const Tensor& source, Tensor* result,
                             BufferPool* scratch);

  PackedFilter filter_;
  std::optional<ReducedFilter> reduced_;
  std::vector<float> bias_;
  std::optional<ProgramRunner> program_;
  Activation activation_;
  PrimitiveCache<PackedFilter::ForLibrary> library_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
