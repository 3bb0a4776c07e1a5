// Gives a tensor from a file the dtype that a graph wants.
#ifndef GRAPHRUN_RUNTIME_IO_CONVERT_TENSOR_H_
#define GRAPHRUN_RUNTIME_IO_CONVERT_TENSOR_H_

#include "runtime/core/tensor.h"

namespace graphrun {

// Converts between any two numeric dtypes, bool included. Floating values may be rounded to a
// narrower floating type. Any other change of a value is an error that shows the first such value.
// A tensor that has the dtype already is shared, not copied.
StatusOr<Tensor> ConvertTensor(const Tensor& tensor, DataType dtype);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CONVERT_TENSOR_H_
