// Cuts a convolution into smaller ones, for a library that is called with one thread at a time.
#ifndef GRAPHRUN_KERNELS_CPU_CONVOLUTION_PARTS_H_
#define GRAPHRUN_KERNELS_CPU_CONVOLUTION_PARTS_H_

#include <vector>

#include "ops/nn/window_shapes.h"

namespace graphrun {

// Some whole images, or a band of one. Either is one run of elements in the input and in the
// output.
struct ConvolutionPart {
  WindowShape shape;
  int64_t input_offset = 0;
  int64_t output_offset = 0;
};

// The tensor of which each element is in exactly one part. In the other, parts may overlap.
enum class Divided { kInput, kOutput };

// Parts that keep `workers` about equally busy, as far as the shape allows. None is empty, provided
// that the images of `shape` are not.
std::vector<ConvolutionPart> DivideConvolution(const WindowShape& shape, Divided divided,
                                               int workers);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CONVOLUTION_PARTS_H_
