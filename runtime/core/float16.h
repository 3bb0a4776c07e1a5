// Conversions between float and the 16-bit floating types, for code that does not include Eigen.
#ifndef GRAPHRUN_RUNTIME_CORE_FLOAT16_H_
#define GRAPHRUN_RUNTIME_CORE_FLOAT16_H_

#include <cstdint>

#include "runtime/core/data_type.h"

namespace graphrun {

constexpr bool IsFloat16Type(DataType dtype) { return dtype == DT_HALF || dtype == DT_BFLOAT16; }

// `dtype` is DT_HALF or DT_BFLOAT16. Narrowing rounds to nearest, ties to even.
void WidenToFloat(DataType dtype, const void* from, float* to, int64_t count);
void NarrowFromFloat(DataType dtype, const float* from, void* to, int64_t count);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_FLOAT16_H_
