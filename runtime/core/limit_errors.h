// The refusals that come of limits.h.
#ifndef GRAPHRUN_RUNTIME_CORE_LIMIT_ERRORS_H_
#define GRAPHRUN_RUNTIME_CORE_LIMIT_ERRORS_H_

#include <string_view>

#include "runtime/core/data_type.h"
#include "runtime/core/limits.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun {

// RESOURCE_EXHAUSTED, with `fact` and then what DescribeLimit says.
Status LimitExceeded(Limit limit, std::string_view fact);

Status OutOfMemoryFor(DataType dtype, const TensorShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_LIMIT_ERRORS_H_
