// A loop over indices that the compiler may vectorise. Unlike those of wide_loop.h, a short one is
// vectorised too, for the baseline instruction set.
#ifndef GRAPHRUN_KERNELS_CPU_FOR_EACH_INDEX_H_
#define GRAPHRUN_KERNELS_CPU_FOR_EACH_INDEX_H_

#include <cstdint>
#include <type_traits>

#include "kernels/cpu/wide_loop.h"

namespace graphrun {

// The types that models use in bulk.
template <typename T>
inline constexpr bool kIsCommonType =
    std::is_floating_point_v<T> || std::is_same_v<T, int32_t> || std::is_same_v<T, bool>;

// Calls `body(i)` for i < n. With kVectorise, no call may throw or depend on another.
template <bool kVectorise, typename Body>
[[gnu::always_inline]] inline void ForEachIndex(int64_t n, Body body) {
  if constexpr (kVectorise) {
    const bool is_wide = n >= 2 * kWideChunk && HasWideLoops();
    const int64_t done = is_wide ? wide_loop_internal::RunChunks(n, Body(body)) : 0;
#pragma omp simd
    for (int64_t i = done; i < n; ++i) body(i);
  } else {
    for (int64_t i = 0; i < n; ++i) body(i);
  }
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FOR_EACH_INDEX_H_
