// Kernels that slide a convolution's window over float images whose channels are last.
#ifndef GRAPHRUN_KERNELS_GPU_WINDOWS_H_
#define GRAPHRUN_KERNELS_GPU_WINDOWS_H_

#include "kernels/gpu/epilogue.h"
#include "ops/nn/window_shapes.h"

namespace graphrun::gpu {

// A matrix with a row for each output pixel, which holds all channels of each of its taps. It is
// `input` itself where the window is a single pixel that visits them all.
Tensor Patches(Backend& gpu, const WindowShape& shape, const Tensor& input);

// Whether Patches gives its input back.
bool IsPointwise(const WindowShape& shape);

// For a convolution with a group for each input and output channel. `filter` is [taps, channels].
void ConvolveDepthwise(Backend& gpu, const WindowShape& shape, const Tensor& input,
                       const Tensor& filter, const Epilogue::Finisher& finisher);

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_WINDOWS_H_
