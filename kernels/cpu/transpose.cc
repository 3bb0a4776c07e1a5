#include "kernels/cpu/transpose.h"

#include <bitset>

#include "kernels/cpu/strided_copy.h"

namespace graphrun {
namespace {

bool IsTransposedShape(const TensorShape& in, DimsView permutation, const TensorShape& out) {
  if (out.dims() != in.dims() || std::ssize(permutation) != in.dims()) return false;
  std::bitset<kMaxRank> seen;
  for (int i = 0; i < in.dims(); ++i) {
    const int64_t axis = permutation[i];
    if (axis < 0 || axis >= in.dims() || seen[axis]) return false;
    if (out.dim_size(i) != in.dim_sizes()[axis]) return false;
    seen[axis] = true;
  }
  return true;
}

}  // namespace

Status TransposeTensor(const Tensor& in, DimsView permutation, Tensor* out) {
  if (out->dtype() != in.dtype() || !IsTransposedShape(in.shape(), permutation, out->shape())) {
    return errors::Internal("transposing ", in, " by [", StrJoin(permutation, ","),
                            "] does not give ", *out);
  }
  CopyFromView(in, StridedView(in.shape()).Permute(permutation), out);
  return OkStatus();
}

}  // namespace graphrun
