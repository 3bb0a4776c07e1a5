#include "runtime/core/limit_errors.h"

namespace graphrun {

Status LimitExceeded(Limit limit, std::string_view fact) {
  return errors::ResourceExhausted(fact, "; ", DescribeLimit(limit));
}

Status OutOfMemoryFor(DataType dtype, const TensorShape& shape) {
  return LimitExceeded(Limit::kMemory, StrCat("out of memory for a tensor ", dtype, shape));
}

}  // namespace graphrun
