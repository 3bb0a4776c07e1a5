// Maximum and average pooling of float images whose channels are last, in two or three dimensions.
#ifndef GRAPHRUN_KERNELS_CPU_FLOAT_POOLING_H_
#define GRAPHRUN_KERNELS_CPU_FLOAT_POOLING_H_

#include "ops/nn/window_shapes.h"

namespace graphrun {

// As in TensorFlow, a maximum starts from the lowest finite number and passes over NaN, and an
// average does not count the padding. A strict maximum is XLA's: see
// runtime/registry/strict_maximum.h.
enum class PoolKind { kMax, kStrictMax, kAverage };

// The output is not empty.
void PoolFloats(PoolKind kind, const WindowShape& shape, const float* input, float* output);

// Adds the gradients of the output pixels [begin, end) to the first maximum of each window and
// channel in `result`, on the calling thread. No window is empty.
void AddToFloatMaxima(const WindowShape& shape, const float* input, const float* gradient,
                      float* result, int64_t begin, int64_t end);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FLOAT_POOLING_H_
