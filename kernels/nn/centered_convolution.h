// The convolution of QuantizedConv2D, FusedPadConv2D and FusedResizeAndPadConv2D. Where its windows
// leave pixels over, Conv2D starts at the first pixel, but these ops skip about half of them.
#ifndef GRAPHRUN_KERNELS_NN_CENTERED_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_NN_CENTERED_CONVOLUTION_H_

#include "kernels/cpu/convolution.h"

namespace graphrun {

// `shape` is as ConvolutionShape gives it for this padding.
Status ConvolveCentered(Convolver* convolver, Padding padding, WindowShape shape, Tensor images,
                        const Tensor& filter, Tensor* result, BufferPool* scratch);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_CENTERED_CONVOLUTION_H_
