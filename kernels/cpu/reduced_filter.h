// A constant filter in bfloat16 or int8, with a scale for each output multiplied in. It has one
// form for all shapes, which is in memory once for all the plans that share a WeightCache.
#ifndef GRAPHRUN_KERNELS_CPU_REDUCED_FILTER_H_
#define GRAPHRUN_KERNELS_CPU_REDUCED_FILTER_H_

#include "kernels/cpu/convolution_operands.h"
#include "kernels/cpu/reduced_product.h"
#include "kernels/lazy_weights.h"
#include "kernels/plain_weights.h"
#include "runtime/core/parallel.h"

namespace graphrun {

// Thread-safe.
class ReducedFilter {
 public:
  // `attrs` are those of a packed op.
  ReducedFilter(reduced::Format format, const AttrMap& attrs, WeightCache* cache);

  reduced::Format format() const { return format_; }

  // The panels, for DirectConvolution. Null where float32 is as quick, and for weights that the
  // format cannot hold. That never depends on the size of the batch.
  StatusOr<const float*> For(const WindowShape& shape);

 private:
  bool Suits(const WindowShape& shape) const;

  // An empty tensor if the format cannot hold them.
  StatusOr<Tensor> Encode(const WindowShape& shape) const;

  // `part` starts at these inputs and outputs, and they at a block and a panel.
  bool EncodePart(const WindowShape& shape, const FilterView& part, Interval inputs,
                  Interval outputs, float* panels) const;

  reduced::Format format_;
  PlainWeights weights_;
  AttrValue scale_;
  LazyWeights encoded_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_REDUCED_FILTER_H_
