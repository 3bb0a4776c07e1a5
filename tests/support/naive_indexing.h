// Slow and plain index arithmetic, for the naive twins of broadcasting and reducing kernels.
#ifndef GRAPHRUN_TESTS_SUPPORT_NAIVE_INDEXING_H_
#define GRAPHRUN_TESTS_SUPPORT_NAIVE_INDEXING_H_

#include "runtime/core/tensor_shape.h"

namespace graphrun::test {

// The position in a tensor of shape `small` that broadcasts to `position` in one of shape `large`.
inline int64_t BroadcastSource(const TensorShape& small, const TensorShape& large,
                               int64_t position) {
  int64_t source = 0;
  int64_t stride = 1;
  for (int from_end = 1; from_end <= small.dims(); ++from_end) {
    const int64_t small_size = small.dim_size(small.dims() - from_end);
    const int64_t large_size = large.dim_size(large.dims() - from_end);
    if (small_size != 1) source += position % large_size * stride;
    position /= large_size;
    stride *= small_size;
  }
  return source;
}

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_NAIVE_INDEXING_H_
