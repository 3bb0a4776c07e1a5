// Integers that sort as numbers of any real type do, so that one algorithm serves every type.
#ifndef GRAPHRUN_KERNELS_MATH_SORT_KEY_H_
#define GRAPHRUN_KERNELS_MATH_SORT_KEY_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace graphrun {

// NaN is highest.
template <typename T>
int64_t SortKey(T value) {
  constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return kHighest;
    const int64_t bits = std::bit_cast<int64_t>(static_cast<double>(value));
    return bits < 0 ? -(bits & kHighest) : bits;
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return static_cast<int64_t>(value) ^ ~kHighest;
  } else {
    return value;
  }
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_MATH_SORT_KEY_H_
