// Conversion between element types, by the rules of Cast.
#ifndef GRAPHRUN_KERNELS_CPU_CONVERT_H_
#define GRAPHRUN_KERNELS_CPU_CONVERT_H_

#include "runtime/core/tensor.h"

namespace graphrun {

// Whether `dtype` is a number of 8 bits or more, quantised or not, or bool. The 8-bit floating
// types are not convertible.
bool IsConvertible(DataType dtype);

// Fills `to`, which has as many elements as `from`. Both dtypes are convertible. With `truncate`, a
// floating type that narrows drops its extra digits instead of rounding them.
void ConvertElements(const Tensor& from, Tensor* to, bool truncate = false);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CONVERT_H_
