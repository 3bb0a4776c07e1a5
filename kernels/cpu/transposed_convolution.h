// The gradient of a strided convolution's input, which models also use to enlarge an image.
//
// The pixels whose positions leave the same remainders by the strides are a phase. Each phase is a
// direct convolution with its own share of the taps, so no product is with a zero between pixels.
#ifndef GRAPHRUN_KERNELS_CPU_TRANSPOSED_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_TRANSPOSED_CONVOLUTION_H_

#include "ops/nn/window_shapes.h"
#include "runtime/core/buffer_pool.h"

namespace graphrun {

// `shape` is that of the forward convolution, and has no size of 0.
bool SuitsTransposedConvolution(const WindowShape& shape);

// `source` has the shape's output sizes, and `result` its input sizes.
Status ConvolveTransposed(const WindowShape& shape, const float* source, const float* filter,
                          float* result, BufferPool* scratch);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_TRANSPOSED_CONVOLUTION_H_
