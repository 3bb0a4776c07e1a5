// The inner loops of float products that have too few rows to repay packing, or too few columns to
// fill a vector. They run on the calling thread, and need no alignment.
#ifndef GRAPHRUN_KERNELS_CPU_THIN_PRODUCT_H_
#define GRAPHRUN_KERNELS_CPU_THIN_PRODUCT_H_

#include <cstdint>

#include "kernels/cpu/packed_product.h"

namespace graphrun::thin {

// As packed::Multiply, but instead of being in panels, the weights of each column are consecutive,
// and start `column_step` after those of the one before.
void DotProducts(const packed::Product& product, const float* weights, int64_t column_step);

// result[columns] = the sum of weights[i] * the row that starts at matrix[i * row_step].
void WeighRows(const float* weights, const float* matrix, int64_t rows, int64_t columns,
               int64_t row_step, float* result);

}  // namespace graphrun::thin

#endif  // GRAPHRUN_KERNELS_CPU_THIN_PRODUCT_H_
