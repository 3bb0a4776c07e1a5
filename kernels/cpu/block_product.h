// The product of two matrices whose rows may lie apart, on the calling thread. Large ones go to
// oneDNN for float, and to OpenBLAS for double and complex numbers. graphrun's own loops take
// integers, small and thin matrices, and all that OpenBLAS would if it is missing.
#ifndef GRAPHRUN_KERNELS_CPU_BLOCK_PRODUCT_H_
#define GRAPHRUN_KERNELS_CPU_BLOCK_PRODUCT_H_

#include <cstdint>

namespace graphrun {

// A row-major matrix, or its transpose.
template <typename T>
struct Factor {
  int64_t row_step() const { return is_transposed ? 1 : row_stride; }
  int64_t column_step() const { return is_transposed ? row_stride : 1; }
  const T* At(int64_t row, int64_t column) const {
    return data + row * row_step() + column * column_step();
  }

  const T* data;
  int64_t row_stride;  // As it is stored.
  bool is_transposed = false;
};

// c = a * b, where no size is 0 and `c` overlaps neither. `T` is inexact or unsigned.
template <typename T>
struct BlockProduct {
  void Run() const;

  int64_t rows;
  int64_t depth;
  int64_t columns;
  Factor<T> a;
  Factor<T> b;
  T* c;
  int64_t c_row_stride;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_BLOCK_PRODUCT_H_
