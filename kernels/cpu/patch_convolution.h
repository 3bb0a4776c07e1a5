// Convolution of doubles, and its gradients, as products with a matrix that has a row for each
// window. Images have their channels last. Each function fills its last argument.
#ifndef GRAPHRUN_KERNELS_CPU_PATCH_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_PATCH_CONVOLUTION_H_

#include "ops/nn/window_shapes.h"
#include "runtime/core/tensor.h"

namespace graphrun {

void ConvolveDoubles(const WindowShape& shape, const Tensor& input, const Tensor& filter,
                     Tensor* output);
void InputGradientOfDoubles(const WindowShape& shape, const Tensor& gradient, const Tensor& filter,
                            Tensor* result);
void FilterGradientOfDoubles(const WindowShape& shape, const Tensor& input, const Tensor& gradient,
                             Tensor* result);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_PATCH_CONVOLUTION_H_
