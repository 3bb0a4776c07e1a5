// A loop that the compiler may vectorise for the baseline instruction set, for the element types
// that vector_math.h does not serve.
#ifndef GRAPHRUN_KERNELS_CPU_FOR_EACH_INDEX_H_
#define GRAPHRUN_KERNELS_CPU_FOR_EACH_INDEX_H_

#include <cstdint>
#include <type_traits>

namespace graphrun {

// The types that models use in bulk.
template <typename T>
inline constexpr bool kIsCommonType =
    std::is_floating_point_v<T> || std::is_same_v<T, int32_t> || std::is_same_v<T, bool>;

// Calls `body(i)` for i < n. With kVectorise, no call may throw or depend on another.
template <bool kVectorise, typename Body>
[[gnu::always_inline]] inline void ForEachIndex(int64_t n, Body body) {
  if constexpr (kVectorise) {
#pragma omp simd
    for (int64_t i = 0; i < n; ++i) body(i);
  } else {
    for (int64_t i = 0; i < n; ++i) body(i);
  }
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_FOR_EACH_INDEX_H_
