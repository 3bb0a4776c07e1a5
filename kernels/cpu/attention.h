// Attention that never stores its scores. Each thread takes a few queries at a time through both
// products and all that lies between. Their rows of scores are whole, so every step computes what
// it would unfused, NaN and fully masked rows included.
#ifndef GRAPHRUN_KERNELS_CPU_ATTENTION_H_
#define GRAPHRUN_KERNELS_CPU_ATTENTION_H_

#include <array>

#include "absl/container/inlined_vector.h"
#include "kernels/cpu/matrix_views.h"
#include "runtime/core/buffer_pool.h"
#include "runtime/core/cancellation.h"
#include "runtime/graph/score_steps.h"

namespace graphrun {

// The rows of the scores are numbered in row-major order. This finds what a tensor has for each.
struct RowOffsets {
  struct Axis {
    int64_t size;
    int64_t step;
  };

  int64_t Of(int64_t row) const;
  int64_t InnermostStep() const { return axes.empty() ? 0 : axes.back().step; }

  absl::InlinedVector<Axis, 4> axes;  // The outermost first.
};

// No size is 0.
struct Attention {
  // A step's other input.
  struct Side {
    const void* data = nullptr;
    RowOffsets rows;
    bool repeats = false;  // Along each row.
  };
  struct Step : ScoreStep {
    std::array<Side, 2> sides;
  };

  // It uses as many of ThreadCount() threads as pay. No limit on memory bounds its time, so it
  // watches `cancellation`, which may be null.
  Status Run(const Cancellation* cancellation, BufferPool* scratch) const;

  double MultiplyAdds() const;

  // So many rows in a run have the same keys and values, and lie the innermost step apart in every
  // tensor.
  int64_t head_rows = 1;
  int64_t heads = 1;

  const float* query = nullptr;
  RowOffsets query_rows;
  FactorView keys;  // Of the first head.
  RowOffsets key_rows;
  absl::InlinedVector<Step, 4> steps;  // None is a reshape.
  FactorView values;
  RowOffsets value_rows;
  float* output = nullptr;
  RowOffsets output_rows;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_ATTENTION_H_
