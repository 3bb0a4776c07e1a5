// A float convolution with a constant filter, packed once, and the steps fused into it. A matrix
// product is one with a window of a single tap.
#ifndef GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_

#include <vector>

#include "kernels/cpu/convolution.h"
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
  struct Prepared {
    onednn::Convolution primitive;
    SharedTensor packed_filter;
  };

  bool is_scaled() const;
  StatusOr<Tensor> LoadScaledFilter(FilterOrder order) const;
  StatusOr<Prepared> Prepare(const WindowShape& shape, const Activation& activation) const;
  Status RunPrimitive(PrimitiveCache<Prepared>* cache, const Activation& activation,
                      const WindowShape& shape, OpKernelContext* context);
  Status RunWithoutLibrary(const WindowShape& shape, OpKernelContext* context) const;

  Constant filter_;
  FilterOrder order_;
  std::vector<float> scale_;
  std::vector<float> bias_;
  bool has_addend_;
  Activation activation_;
  WeightCache* weights_;
  Fingerprint scaled_filter_id_;
  PrimitiveCache<Prepared> with_activation_;
  PrimitiveCache<Prepared> without_activation_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FUSED_CONVOLUTION_H_
