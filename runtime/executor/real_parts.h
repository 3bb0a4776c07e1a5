// Lets one loop read the elements of every floating and complex dtype.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_REAL_PARTS_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_REAL_PARTS_H_

#include "runtime/core/tensor.h"

namespace graphrun {

inline bool HasRealParts(DataType dtype) {
  return DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype);
}

// A vector of floats or doubles on the host, with two for each complex number. It may borrow the
// elements of `tensor`.
StatusOr<Tensor> RealPartsOf(const Tensor& tensor);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_REAL_PARTS_H_
