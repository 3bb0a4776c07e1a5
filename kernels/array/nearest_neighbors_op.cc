// For each point, the k nearest centres and their squared distances. Ties go to the first.
#include <cmath>

#include "kernels/outputs.h"
#include "ops/array/search_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

struct Neighbor {
  // NaN comes last.
  bool operator<(const Neighbor& other) const {
    if (std::isnan(distance) != std::isnan(other.distance)) return std::isnan(other.distance);
    return distance < other.distance || (!(other.distance < distance) && index < other.index);
  }

  float distance;
  int64_t index;
};

float SquaredDistance(const float* a, const float* b, int64_t depth) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < depth; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

class NearestNeighborsOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& points = context->input(0);
    const Tensor& centers = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      NearestNeighborsShape(points.shape(), centers.shape(), context->input(2)));
    OP_REQUIRES_VALUE(Tensor * indices, context, NewOutput(context, 0, shape));
    OP_REQUIRES_VALUE(Tensor * distances, context, NewOutput(context, 1, shape));
    if (indices->NumElements() == 0) return;
    const int64_t k = shape[1];
    const int64_t depth = points.dim_size(1);
    // Without coordinates all centres tie, and there may be any number of them.
    const int64_t candidates = depth == 0 ? k : centers.dim_size(0);
    const auto search = [&](int64_t begin, int64_t end) {
      std::vector<Neighbor> neighbors(candidates);
      for (int64_t row = begin; row < end; ++row) {
        const float* const point = points.data<float>() + row * depth;
        for (int64_t i = 0; i < std::ssize(neighbors); ++i) {
          neighbors[i] = {SquaredDistance(point, centers.data<float>() + i * depth, depth), i};
        }
        std::partial_sort(neighbors.begin(), neighbors.begin() + k, neighbors.end());
        for (int64_t i = 0; i < k; ++i) {
          indices->data<int64>()[row * k + i] = neighbors[i].index;
          distances->data<float>()[row * k + i] = neighbors[i].distance;
        }
      }
    };
    ParallelFor(shape[0], static_cast<double>(centers.NumElements()), search);
  }
};

REGISTER_KERNEL_BUILDER(Name("NearestNeighbors").Device(DEVICE_CPU), NearestNeighborsOp);

}  // namespace
}  // namespace graphrun
