// Chooses among graphrun's own float convolutions, and gives them one interface.
#ifndef GRAPHRUN_KERNELS_CPU_CONVOLUTION_ALGORITHMS_H_
#define GRAPHRUN_KERNELS_CPU_CONVOLUTION_ALGORITHMS_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "kernels/cpu/convolution_operands.h"
#include "runtime/core/buffer_pool.h"

namespace graphrun {

enum class ConvolutionAlgorithm { kDirect, kDepthwise, kWinograd2, kWinograd4 };
inline constexpr int kConvolutionAlgorithms = 4;

enum class FilterPacking { kOnce, kAtEachCall };

// The one that should be fastest. None for the shapes that are left to oneDNN, and for empty ones.
std::optional<ConvolutionAlgorithm> ChooseAlgorithm(const WindowShape& shape,
                                                    FilterPacking packing);

// The packed filter does not depend on the size of the images.
int64_t PackedFloats(ConvolutionAlgorithm algorithm, const WindowShape& shape);
void PackFilter(ConvolutionAlgorithm algorithm, const WindowShape& shape, const FilterView& filter,
                float* packed);

// The inverse, to TensorFlow's order, with any scale left in. Exact but for Winograd's algorithm.
void UnpackFilter(ConvolutionAlgorithm algorithm, const WindowShape& shape, const float* packed,
                  float* filter);

// Gives the filter as it is packed for an algorithm.
using PackedFilterFn = absl::FunctionRef<StatusOr<const float*>(ConvolutionAlgorithm)>;

// `packed_filter` stands for the filter of `operands`. It is asked for kDirect's as well if the
// range of values is too wide for Winograd's algorithm somewhere.
Status Convolve(ConvolutionAlgorithm algorithm, const WindowShape& shape,
                ConvolutionOperands operands, PackedFilterFn packed_filter, BufferPool* scratch);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_CONVOLUTION_ALGORITHMS_H_
