// What the kernels share whose indices are tuples of coordinates.
#ifndef GRAPHRUN_KERNELS_ARRAY_ND_INDEXING_OP_H_
#define GRAPHRUN_KERNELS_ARRAY_ND_INDEXING_OP_H_

#include "kernels/cpu/checked_indices.h"
#include "kernels/elements.h"

namespace graphrun {

// The number of elements in a slice that `depth` coordinates name.
inline int64_t SliceLength(const Tensor& tensor, int64_t depth) {
  return CountElements(tensor, static_cast<int>(depth), tensor.dims());
}

class NdIndexingOp : public OpKernel {
 public:
  explicit NdIndexingOp(OpKernelConstruction* context);

 protected:
  // The positions of the slices of `whole` that make up `slices`, which is not empty.
  StatusOr<Tensor> Positions(OpKernelContext* context, const Tensor& indices, const Tensor& whole,
                             int64_t depth, const Tensor& slices) const;

  bool skips_bad_indices() const { return policy_ == BadIndices::kSkip; }

 private:
  BadIndices policy_ = BadIndices::kFail;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_ARRAY_ND_INDEXING_OP_H_
