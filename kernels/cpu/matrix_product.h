// The product of two dense row-major matrices.
#ifndef GRAPHRUN_KERNELS_CPU_MATRIX_PRODUCT_H_
#define GRAPHRUN_KERNELS_CPU_MATRIX_PRODUCT_H_

#include "kernels/cpu/onednn.h"
#include "kernels/type_dispatch.h"
#include "ops/linalg/matmul_shapes.h"

namespace graphrun {

using MatrixProductTypes =
    JoinTypes<FloatTypes, ComplexTypes, UnsignedTypes, TypeList<int16, int32, int64>>;

// c = a * b, for one matrix of each, none of them empty; the batch of `shape` is ignored. Integers
// wrap around. It uses as many of ThreadCount() threads as pay.
void MultiplyMatrices(DataType dtype, const MatMulAttrs& attrs, const MatMulShape& shape,
                      const void* a, const void* b, void* c);

// The same for floats whose rows may lie apart.
void MultiplyFloatMatrices(const MatMulShape& shape, onednn::GemmOperand a, onednn::GemmOperand b,
                           float* c, int64_t c_row_stride);

// A rough cost of either.
double ProductCycles(const MatMulShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_MATRIX_PRODUCT_H_
