// Resizing by any separable filter: each new row is a weighted sum of old rows, and then each new
// column one of old columns.
#ifndef GRAPHRUN_KERNELS_CPU_RESAMPLE_H_
#define GRAPHRUN_KERNELS_CPU_RESAMPLE_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "ops/image/resize_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// One term of those sums, along one axis.
struct ResampleTap {
  int64_t original;
  int64_t resized;
  double weight;
};

// All terms for an axis, whose sizes are both positive.
using ResampleFilter = std::vector<ResampleTap> (*)(int64_t original_size, int64_t resized_size,
                                                    ResizeAlignment alignment);

std::vector<ResampleTap> LinearTaps(int64_t original_size, int64_t resized_size,
                                    ResizeAlignment alignment);
std::vector<ResampleTap> CubicTaps(int64_t original_size, int64_t resized_size,
                                   ResizeAlignment alignment);
std::vector<ResampleTap> AreaTaps(int64_t original_size, int64_t resized_size,
                                  ResizeAlignment alignment);

struct Resampling {
  ResampleFilter filter;
  ResizeAlignment alignment;
  bool is_adjoint = false;  // It takes the gradient for resized images to that for the originals.
};

// `images` are NHWC, and float or double. The result has `shape`, with their batch and channels.
StatusOr<Tensor> Resample(OpKernelContext* context, const Resampling& resampling,
                          const Tensor& images, const TensorShape& shape);

// The same, for a filter that depends on the axis. It checks the memory that its taps need.
using AxisFilter = absl::FunctionRef<StatusOr<std::vector<ResampleTap>>(
    int axis, int64_t original_size, int64_t resized_size)>;
StatusOr<Tensor> ResampleByAxis(OpKernelContext* context, AxisFilter filter, bool is_adjoint,
                                const Tensor& images, const TensorShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_RESAMPLE_H_
