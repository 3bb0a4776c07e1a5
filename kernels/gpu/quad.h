// Four floats, which is the most that a thread can read or write at once. A kernel that is bound by
// memory needs that width to keep the memory busy.
#ifndef GRAPHRUN_KERNELS_GPU_QUAD_H_
#define GRAPHRUN_KERNELS_GPU_QUAD_H_

#include <cstdint>

#include "kernels/ceil_divide.h"
#include "kernels/gpu/launch.h"

namespace graphrun::gpu {

struct alignas(16) Quad {
  static constexpr int kSize = 4;

  GRAPHRUN_ON_GPU static Quad AllOf(float value) { return {{value, value, value, value}}; }

  // Reads no more than `count` elements, which lie `step` apart. The others are zeros.
  GRAPHRUN_ON_GPU static Quad Load(const float* first, int64_t count, int64_t step = 1) {
    if (step == 1 && IsWhole(first, count)) return *reinterpret_cast<const Quad*>(first);
    Quad quad;
    for (int i = 0; i < kSize; ++i) quad.at[i] = i < count ? first[i * step] : 0;
    return quad;
  }

  // Writes no more than `count` elements.
  GRAPHRUN_ON_GPU void Store(float* first, int64_t count) const {
    if (IsWhole(first, count)) {
      *reinterpret_cast<Quad*>(first) = *this;
      return;
    }
    for (int i = 0; i < kSize; ++i) {
      if (i < count) first[i] = at[i];
    }
  }

  float at[kSize];

 private:
  GRAPHRUN_ON_GPU static bool IsWhole(const float* first, int64_t count) {
    return count >= kSize && reinterpret_cast<uintptr_t>(first) % sizeof(Quad) == 0;
  }
};

template <typename Formula, typename... Quads>
GRAPHRUN_ON_GPU Quad ForAll(Formula formula, const Quads&... operands) {
  return {{formula(operands.at[0]...), formula(operands.at[1]...), formula(operands.at[2]...),
           formula(operands.at[3]...)}};
}

namespace quad_internal {

template <typename Body>
struct AtQuad {
  GRAPHRUN_ON_GPU void operator()(int64_t index) const {
    const int64_t row = index / quads_in_row;
    body(row, (index - row * quads_in_row) * Quad::kSize);
  }

  int64_t quads_in_row;
  Body body;
};

}  // namespace quad_internal

// Launches `body(row, column)` for every fourth column of each row.
template <typename Body>
void LaunchQuads(Gpu& gpu, int64_t rows, int64_t columns, Body body) {
  const int64_t quads_in_row = CeilDivide(columns, Quad::kSize);
  Launch(gpu, rows * quads_in_row, quad_internal::AtQuad<Body>{quads_in_row, body});
}

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_QUAD_H_
