#include "runtime/core/float16.h"

#include <Eigen/Core>

namespace graphrun {
namespace {

template <typename From, typename To>
void Convert(const From* from, To* to, int64_t count) {
  for (int64_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

}  // namespace

void WidenToFloat(DataType dtype, const void* from, float* to, int64_t count) {
  if (dtype == DT_HALF) {
    Convert(static_cast<const half*>(from), to, count);
  } else {
    Convert(static_cast<const bfloat16*>(from), to, count);
  }
}

void NarrowFromFloat(DataType dtype, const float* from, void* to, int64_t count) {
  if (dtype == DT_HALF) {
    Convert(from, static_cast<half*>(to), count);
  } else {
    Convert(from, static_cast<bfloat16*>(to), count);
  }
}

}  // namespace graphrun
