// The limit on memory, for what a kernel keeps outside tensors: vectors, maps and text.
#ifndef GRAPHRUN_KERNELS_WORKING_MEMORY_H_
#define GRAPHRUN_KERNELS_WORKING_MEMORY_H_

#include <cstdint>
#include <string_view>

#include "runtime/core/limit_errors.h"

namespace graphrun {

// RESOURCE_EXHAUSTED if `count` of these `items` would by themselves be above the limit. It
// reserves nothing. Call it where the inputs' bytes do not bound the count, as with the rows of an
// empty tensor.
inline Status CheckWorkingMemory(int64_t count, std::string_view items, double bytes_each) {
  if (static_cast<double>(count) * bytes_each <= static_cast<double>(GetLimit(Limit::kMemory))) {
    return OkStatus();
  }
  return LimitExceeded(Limit::kMemory, StrCat("out of memory for ", count, " ", items));
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_WORKING_MEMORY_H_
