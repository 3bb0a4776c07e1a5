// XLA's general products and convolutions.
#ifndef GRAPHRUN_OPS_XLA_PRODUCTS_H_
#define GRAPHRUN_OPS_XLA_PRODUCTS_H_

#include "ops/xla/windows.h"

namespace graphrun::hlo {

struct DotAxes {
  Dims left_batch;
  Dims right_batch;
  Dims left_summed;
  Dims right_summed;
};

// The result has the batch axes, the other axes of `left`, and those of `right`. It is computed in
// `dtype`, as a convolution is.
Value DotGeneral(Value left, Value right, const DotAxes& axes, DataType dtype);

// `equation` is like "ab,bc->ac".
Value Einsum(const Values& operands, const std::string& equation, DataType dtype);

struct ConvolutionSpec {
  Dims input_order;   // The axes of the batch, of space, and of the features.
  Dims kernel_order;  // Those of space, of the input features, and of the output features.
  Dims output_order;  // Like the input's.
  Window window;      // Along the axes of space. Its sizes are the kernel's, and are not read.
  Dims reversed;      // The axes of space, counted from 0, along which the kernel is reversed.
  int64_t feature_groups = 1;
  int64_t batch_groups = 1;
};

Value Convolution(Value input, Value kernel, const ConvolutionSpec& spec, DataType dtype);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_PRODUCTS_H_
