// A float convolution with a constant filter, packed once, and the steps fused into it. A matrix
// product is one with a window of a single tap.
#ifndef GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_

#include <vector>

#include "kernels/cpu/convolution.h"
#include "kernels/cpu/winograd.h"
#include "runtime/core/weight_cache.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Thread-safe.
class FusedConvolution {
 public:
  using FilterOrder = onednn::Convolution::FilterOrder;

  // For a node with FusedLinearSignature.
  FusedConvolution(const OpKernelConstruction& context, FilterOrder order);

  DimsView filter_sizes() const { return filter_.shape().dim_sizes(); }

  // Computes output 0, of shape `output_sizes`, from the inputs of `context`.
  Status Run(OpKernelContext* context, const WindowShape& shape, DimsView output_sizes);

 private:
  template <typename Algorithm>
  struct Prepared {
    Algorithm algorithm;
    SharedTensor packed_filter;
  };
  using DirectCache = PrimitiveCache<Prepared<onednn::Convolution>>;

  bool is_scaled() const;
  StatusOr<Tensor> LoadScaledFilter(FilterOrder order) const;
  template <typename Algorithm, typename Pack>
  StatusOr<Prepared<Algorithm>> Prepare(Algorithm algorithm, FilterOrder order, Pack pack) const;
  onednn::Convolution::Operands OperandsOf(OpKernelContext* context, const Tensor& filter) const;

  StatusOr<bool> RunWinograd(const WindowShape& shape, OpKernelContext* context);
  Status RunDirect(DirectCache* cache, const Activation& activation, const WindowShape& shape,
                   OpKernelContext* context);
  Status RunWithoutLibrary(const WindowShape& shape, OpKernelContext* context) const;

  Constant filter_;
  FilterOrder order_;
  std::vector<float> scale_;
  std::vector<float> bias_;
  bool has_addend_;
  Activation activation_;
  WeightCache* weights_;
  Fingerprint scaled_filter_id_;
  PrimitiveCache<Prepared<WinogradConvolution>> winograd_;
  DirectCache with_activation_;
  DirectCache without_activation_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
