// Padding with a constant, for any dtype and rank.
#ifndef GRAPHRUN_KERNELS_CPU_PAD_H_
#define GRAPHRUN_KERNELS_CPU_PAD_H_

#include "runtime/core/tensor.h"

namespace graphrun {

// Copies `in` into `out`, after `before[i]` elements of each axis i, and sets all around it to
// `*element` as FillView does. The caller has allocated `out` large enough.
void PadTensor(const Tensor& in, DimsView before, const void* element, Tensor* out);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_PAD_H_
