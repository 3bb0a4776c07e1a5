// Products of float matrices that the GPU reads and writes where they lie.
#ifndef GRAPHRUN_KERNELS_GPU_STRIDED_PRODUCT_H_
#define GRAPHRUN_KERNELS_GPU_STRIDED_PRODUCT_H_

#include "kernels/cpu/contraction_layout.h"
#include "kernels/gpu/backend.h"

namespace graphrun::gpu {

// `product` is supported, and has no data. Errors are thrown.
void MultiplyStrided(Backend& gpu, StridedProduct product, const Tensor& a, const Tensor& b,
                     Tensor* c, bool may_use_tf32 = false);

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_STRIDED_PRODUCT_H_
