// The reduction engine of the GPU. It folds one run of dimensions at a time, a long one as a tree
// of chunks. It uses no atomics, so its results are the same in every run.
#ifndef GRAPHRUN_KERNELS_GPU_REDUCE_H_
#define GRAPHRUN_KERNELS_GPU_REDUCE_H_

#include <algorithm>

#include "kernels/ceil_divide.h"
#include "kernels/formulas/reduction.h"
#include "kernels/gpu/launch.h"
#include "ops/math/reduction_shapes.h"
#include "runtime/core/memory_space.h"

namespace graphrun::gpu {
namespace reduce_internal {

// Folds [outer, length, inner] to [outer, chunks, inner].
struct Pass {
  Pass(int64_t outer, int64_t length, int64_t inner) : outer(outer), length(length), inner(inner) {
    constexpr int64_t kThreadsToFillGpu = 1 << 16;
    by_rows = inner == 1 && length >= 16;
    chunk = by_rows ? 4096 : outer * inner < kThreadsToFillGpu ? 64 : 1024;
    chunks = std::max<int64_t>(CeilDivide(length, chunk), 1);
  }

  int64_t results() const { return outer * chunks * inner; }

  int64_t outer, length, inner;
  bool by_rows;  // Lanes share a chunk, and so read neighbouring elements.
  int64_t chunk, chunks;
};

template <typename Formula, typename T>
void RunPass(Gpu& gpu, const Pass pass, const T* in, T divisor, T* out) {
  if (pass.by_rows) {
    LaunchRows(gpu, pass.results(), std::min(pass.chunk, pass.length),
               [=] GRAPHRUN_ON_GPU(int64_t result, Lanes lanes) {
                 const int64_t start = result % pass.chunks * pass.chunk;
                 const int64_t count = std::min(pass.chunk, pass.length - start);
                 const T* const row = in + result / pass.chunks * pass.length + start;
                 T total = Formula::template Identity<T>();
                 for (int64_t i = lanes.first(); i < count; i += lanes.count())
                   total = Formula()(total, row[i]);
                 total = lanes.Fold(Formula(), total);
                 if (lanes.first() == 0) out[result] = total / divisor;
               });
    return;
  }
  Launch(gpu, pass.results(), [=] GRAPHRUN_ON_GPU(int64_t result) {
    const int64_t piece = result / pass.inner;
    const int64_t start = piece % pass.chunks * pass.chunk;
    const int64_t count = std::min(pass.chunk, pass.length - start);
    const int64_t first =
        (piece / pass.chunks * pass.length + start) * pass.inner + result % pass.inner;
    T total = Formula::template Identity<T>();
    for (int64_t i = 0; i < count; ++i) total = Formula()(total, in[first + i * pass.inner]);
    out[result] = total / divisor;
  });
}

// At least one, even where there is nothing to fold.
inline std::vector<Pass> PassesFor(const TensorShape& shape, const AxisMask& reduced,
                                   int64_t results) {
  if (shape.num_elements() == 0) return {Pass(results, 0, 1)};
  std::vector<Pass> passes;
  int64_t outer = shape.num_elements();
  int64_t inner = 1;
  for (int axis = shape.dims() - 1; axis >= 0;) {
    int64_t length = 1;
    for (; axis >= 0 && (reduced[axis] || shape.dim_size(axis) == 1); --axis) {
      length *= shape.dim_size(axis);
    }
    outer /= length;
    while (length > 1) length = passes.emplace_back(outer, length, inner).chunks;
    if (axis < 0) break;
    outer /= shape.dim_size(axis);
    inner *= shape.dim_size(axis--);
  }
  if (passes.empty()) passes.emplace_back(results, 1, 1);
  return passes;
}

}  // namespace reduce_internal

// Fills `output`, which has an element for each index of the dimensions that are not `reduced`,
// with the folds over `divisor`. `Formula` is one of formulas/reduction.h.
template <typename Formula, typename T>
void Reduce(Gpu& gpu, const Tensor& input, const AxisMask& reduced, Tensor* output, T divisor = 1) {
  if (output->NumElements() == 0) return;
  const auto passes = reduce_internal::PassesFor(input.shape(), reduced, output->NumElements());
  Tensor source = input;
  for (const reduce_internal::Pass& pass : passes) {
    const bool is_last = &pass == &passes.back();
    Tensor target = is_last ? *output : OrThrow(AllocateIn(&gpu, input.dtype(), {pass.results()}));
    reduce_internal::RunPass<Formula, T>(gpu, pass, Elements<const T>(source),
                                         is_last ? divisor : 1, Elements<T>(target));
    source = std::move(target);
  }
}

// All dimensions of `shape` but one.
inline AxisMask AllAxesBut(const TensorShape& shape, int axis) {
  AxisMask reduced(shape.dims(), true);
  reduced[axis] = false;
  return reduced;
}

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_REDUCE_H_
