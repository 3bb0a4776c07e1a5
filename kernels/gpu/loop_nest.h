// Nested loops that step through several arrays at once: the engine of broadcasting and of strided
// copies on the GPU.
#ifndef GRAPHRUN_KERNELS_GPU_LOOP_NEST_H_
#define GRAPHRUN_KERNELS_GPU_LOOP_NEST_H_

#include <array>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "kernels/gpu/launch.h"

namespace graphrun::gpu {

// An offset into each array, or a step of each.
template <size_t kArrays>
using Offsets = std::array<int64_t, kArrays>;

template <size_t kArrays>
struct Loop {
  int64_t count = 1;
  Offsets<kArrays> steps{};
};

// Innermost first.
template <size_t kArrays>
using LoopNest = absl::InlinedVector<Loop<kArrays>, 6>;

// Wraps `nest` in another loop, or lengthens its outermost one where that comes to the same.
template <size_t kArrays>
void AddOuterLoop(const Loop<kArrays>& loop, LoopNest<kArrays>* nest) {
  if (loop.count == 1) return;
  bool continues = !nest->empty();
  for (size_t i = 0; continues && i < kArrays; ++i) {
    continues = loop.steps[i] == nest->back().count * nest->back().steps[i];
  }
  if (continues) {
    nest->back().count *= loop.count;
  } else {
    nest->push_back(loop);
  }
}

// The loops over the elements of row-major arrays that all broadcast to the first of them.
template <size_t kArrays>
LoopNest<kArrays> BroadcastLoops(const std::array<DimsView, kArrays>& arrays) {
  LoopNest<kArrays> nest;
  Offsets<kArrays> strides;
  strides.fill(1);
  for (size_t from_end = 1; from_end <= arrays[0].size(); ++from_end) {
    Loop<kArrays> loop{arrays[0][arrays[0].size() - from_end]};
    for (size_t i = 0; i < kArrays; ++i) {
      const int64_t size =
          from_end <= arrays[i].size() ? arrays[i][arrays[i].size() - from_end] : 1;
      loop.steps[i] = size == 1 ? 0 : strides[i];
      strides[i] *= size;
    }
    AddOuterLoop(loop, &nest);
  }
  return nest;
}

// Runs the loops from number `first` outward on the host, and calls `visit` with their offsets.
template <size_t kArrays>
void ForEachOuterOffset(const LoopNest<kArrays>& nest, size_t first,
                        absl::FunctionRef<void(const Offsets<kArrays>&)> visit) {
  int64_t count = 1;
  for (size_t i = first; i < nest.size(); ++i) count *= nest[i].count;
  for (int64_t index = 0; index < count; ++index) {
    Offsets<kArrays> offsets{};
    int64_t rest = index;
    for (size_t i = first; i < nest.size(); rest /= nest[i++].count) {
      for (size_t j = 0; j < kArrays; ++j) offsets[j] += rest % nest[i].count * nest[i].steps[j];
    }
    visit(offsets);
  }
}

inline constexpr int kMaxInnerLoops = 5;

// Loops that a launch can capture.
template <size_t kArrays>
struct InnerLoops {
  GRAPHRUN_ON_GPU Offsets<kArrays> OffsetsOf(int64_t index) const {
    Offsets<kArrays> offsets = start;
    for (int i = 0; i < kMaxInnerLoops && i < depth; ++i) {
      // The outermost needs no division, so a single loop has none.
      const int64_t rest = i + 1 < depth ? index / loops[i].count : 0;
      const int64_t turn = index - rest * loops[i].count;
      for (size_t j = 0; j < kArrays; ++j) offsets[j] += turn * loops[i].steps[j];
      index = rest;
    }
    return offsets;
  }

  int depth = 0;
  Loop<kArrays> loops[kMaxInnerLoops];
  Offsets<kArrays> start{};
};

namespace loop_nest_internal {

template <size_t kArrays, typename Body>
struct AtOffsets {
  GRAPHRUN_ON_GPU void operator()(int64_t index) const { body(inner.OffsetsOf(index)); }

  InnerLoops<kArrays> inner;
  Body body;
};

}  // namespace loop_nest_internal

// Launches `body(offsets)` for each turn of the loops. The rare nest that is too deep for one
// launch takes several.
template <size_t kArrays, typename Body>
void LaunchLoops(Gpu& gpu, const LoopNest<kArrays>& nest, Body body) {
  loop_nest_internal::AtOffsets<kArrays, Body> launch{{}, body};
  int64_t count = 1;
  for (const Loop<kArrays>& loop : nest) {
    if (loop.count == 0) return;
    if (launch.inner.depth == kMaxInnerLoops) continue;
    launch.inner.loops[launch.inner.depth++] = loop;
    count *= loop.count;
  }
  ForEachOuterOffset<kArrays>(nest, launch.inner.depth, [&](const Offsets<kArrays>& start) {
    launch.inner.start = start;
    Launch(gpu, count, launch);
  });
}

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_LOOP_NEST_H_
