// Convolution of images whose channels are last, with a filter that may change at every call.
#ifndef GRAPHRUN_KERNELS_CPU_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_CONVOLUTION_H_

#include "kernels/cpu/convolution_algorithms.h"
#include "kernels/cpu/library_convolution.h"
#include "kernels/cpu/primitive_cache.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/type_dispatch.h"

namespace graphrun {

using ConvolutionTypes = TypeList<float, double, int32>;

// Thread-safe.
class Convolver {
 public:
  using Direction = LibraryConvolution::Direction;

  explicit Convolver(Direction direction) : direction_(direction) {}

  // Fills `result`: the output from the input or, going backward, the input's gradient from the
  // output's.
  Status Run(const WindowShape& shape, const Tensor& source, const Tensor& filter, Tensor* result,
             BufferPool* scratch);

 private:
  Direction direction_;
  PrimitiveCache<LibraryConvolution> primitives_;
};

// Computes the gradient of a convolution's filter. Thread-safe.
class FilterCorrelator {
 public:
  Status Run(const WindowShape& shape, const Tensor& input, const Tensor& gradient, Tensor* result,
             BufferPool* scratch);

 private:
  PrimitiveCache<LibraryFilterGradient> primitives_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CONVOLUTION_H_
