// Convolves small integers, such as quantised codes, with the float kernels. Those are exact while
// every sum stays within 2^24, so the filter is split into digits that are small enough.
#ifndef GRAPHRUN_KERNELS_CPU_INTEGER_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_INTEGER_CONVOLUTION_H_

#include "ops/nn/window_shapes.h"
#include "runtime/core/buffer_pool.h"

namespace graphrun {

// All tensors are int32, and sums wrap around. False, with nothing done, if the numbers are too
// large or the shape does not suit.
StatusOr<bool> ConvolveSmallIntegers(const WindowShape& shape, const Tensor& source,
                                     const Tensor& filter, Tensor* result, BufferPool* scratch);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_INTEGER_CONVOLUTION_H_
