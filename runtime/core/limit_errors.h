// The refusals that come of limits.h.
#ifndef GRAPHRUN_RUNTIME_CORE_LIMIT_ERRORS_H_
#define GRAPHRUN_RUNTIME_CORE_LIMIT_ERRORS_H_

#include <string>
#include <string_view>

#include "runtime/core/data_type.h"
#include "runtime/core/limits.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun {

// "the limit on rank is 254 (--max-rank or GRAPHRUN_MAX_RANK)"
std::string DescribeLimit(Limit limit);

// RESOURCE_EXHAUSTED, with `fact` and then the description.
Status LimitExceeded(Limit limit, std::string_view fact);

Status OutOfMemoryFor(DataType dtype, const TensorShape& shape);

// Fails if the environment sets a limit to something that is not valid.
Status CheckLimitVariables();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_LIMIT_ERRORS_H_
