// A float convolution with a constant filter, packed once, and the steps fused into it. A matrix
// product is one with a window of a single tap.
#ifndef GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "kernels/cpu/convolution.h"
#include "runtime/core/weight_cache.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Thread-safe.
class FusedConvolution {
 public:
  // kOutputsFirst is for a transposed matrix.
  enum class FilterOrder { kOutputsLast, kOutputsFirst };

  // `attrs` are those of FusedLinearSignature.
  FusedConvolution(const AttrMap& attrs, WeightCache* weights,
                   FilterOrder order = FilterOrder::kOutputsLast);

  DimsView filter_sizes() const { return filter_.shape().dim_sizes(); }

  // Computes output 0, of shape `output_sizes`, from the inputs of `context`.
  Status Run(OpKernelContext* context, const WindowShape& shape, DimsView output_sizes);

  // The same with the result of `producer` in place of input 0, which is its only input.
  Status RunAfter(FusedConvolution* producer, const WindowShape& producer_shape,
                  OpKernelContext* context, const WindowShape& shape);

 private:
  struct PackedForLibrary {
    LibraryConvolution convolution;
    SharedTensor packed_filter;
  };

  Status Compute(const WindowShape& shape, std::optional<ConvolutionAlgorithm> algorithm,
                 const Tensor& source, const float* addend, Tensor* result, BufferPool* scratch);
  ConvolutionOperands Operands() const { return {.bias = bias_.data(), .activation = activation_}; }
  StatusOr<const float*> PackedFilter(ConvolutionAlgorithm algorithm, const WindowShape& shape);
  StatusOr<Tensor> Pack(ConvolutionAlgorithm algorithm, const WindowShape& shape) const;
  StatusOr<Tensor> RecoverScaledFilter(const WindowShape& shape, const Status& why) const;
  StatusOr<Tensor> LoadScaledFilter(const WindowShape& shape) const;
  Status ConvolveWithLibrary(const WindowShape& shape, const Tensor& source, Tensor* result,
                             BufferPool* scratch);

  Constant filter_;
  FilterOrder order_;
  std::vector<float> scale_;
  std::vector<float> bias_;
  Activation activation_;
  WeightCache* weights_;
  Fingerprint scaled_filter_id_;

  // By algorithm, each packed when it is first needed.
  std::mutex packing_;
  std::array<SharedTensor, kConvolutionAlgorithms> packed_;
  std::array<std::atomic<const float*>, kConvolutionAlgorithms> packed_data_{};

  PrimitiveCache<PackedForLibrary> library_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
