// The conversions of runtime/core/float16.h, in the widest instruction set that the CPU has. Only
// the payload of a NaN may differ from theirs.
#ifndef GRAPHRUN_KERNELS_CPU_FLOAT16_ARRAYS_H_
#define GRAPHRUN_KERNELS_CPU_FLOAT16_ARRAYS_H_

#include "runtime/core/float16.h"

namespace graphrun {

void WidenArray(DataType dtype, const void* from, float* to, int64_t count);
void NarrowArray(DataType dtype, const float* from, void* to, int64_t count);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FLOAT16_ARRAYS_H_
