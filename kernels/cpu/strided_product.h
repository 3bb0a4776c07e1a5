// A batch of products of float matrices that are read and written where they lie.
#ifndef GRAPHRUN_KERNELS_CPU_STRIDED_PRODUCT_H_
#define GRAPHRUN_KERNELS_CPU_STRIDED_PRODUCT_H_

#include "absl/container/inlined_vector.h"
#include "runtime/core/buffer_pool.h"

namespace graphrun {

// c[rows, columns] = a[rows, depth] * b[depth, columns], for each index of the batch axes.
struct StridedProduct {
  // The steps are in floats, and 0 in a tensor that does not vary along the axis.
  struct Axis {
    int64_t size = 1;
    int64_t a_step = 0;
    int64_t b_step = 0;
    int64_t c_step = 0;
  };

  // Whether each matrix has consecutive elements along its rows or along its columns.
  bool IsSupported() const;

  Axis rows;
  Axis depth;
  Axis columns;
  absl::InlinedVector<Axis, 4> batch;  // The innermost first.
  const float* a = nullptr;
  const float* b = nullptr;
  float* c = nullptr;
};

// It is supported, and no size is 0. It uses as many of ThreadCount() threads as pay.
Status MultiplyStrided(StridedProduct product, BufferPool* scratch);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_STRIDED_PRODUCT_H_
