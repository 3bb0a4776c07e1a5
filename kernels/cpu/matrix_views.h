// Products of float matrices that lie anywhere, on the calling thread.
#ifndef GRAPHRUN_KERNELS_CPU_MATRIX_VIEWS_H_
#define GRAPHRUN_KERNELS_CPU_MATRIX_VIEWS_H_

#include <cstdint>
#include <optional>

#include "kernels/cpu/reduced_product.h"

namespace graphrun {

// Rows of consecutive elements.
template <typename Float>
struct RowsView {
  Float* row(int64_t index) const { return data + index * step; }

  Float* data = nullptr;
  int64_t step = 0;
};

// The second operand of a product.
struct FactorView {
  int64_t PackedFloats() const;

  // Whether so many rows are multiplied sooner with the matrix packed than where it lies.
  bool WantsPacking(int64_t rows) const;

  // `panels` is aligned to a vector.
  void Pack(float* panels) const;

  // c = a x this. `panels` is from Pack, or null if WantsPacking is false. With a format, `a` has
  // been encoded.
  void Multiply(int64_t rows, RowsView<const float> a, const float* panels,
                RowsView<float> c) const;

  const float* data = nullptr;
  int64_t depth = 0;
  int64_t columns = 0;
  int64_t depth_step = 0;
  int64_t column_step = 0;
  std::optional<reduced::Format> format;  // Of the panels, if that is bfloat16.
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_MATRIX_VIEWS_H_
