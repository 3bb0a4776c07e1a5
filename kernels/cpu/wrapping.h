// The type in which sums of products are computed without undefined overflow.
#ifndef GRAPHRUN_KERNELS_CPU_WRAPPING_H_
#define GRAPHRUN_KERNELS_CPU_WRAPPING_H_

#include <cstdint>
#include <type_traits>

namespace graphrun {

// sum + a * b, where integers wrap around.
template <typename T>
T MultiplyAdd(T sum, T a, T b) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  return static_cast<T>(static_cast<Wide>(sum) + static_cast<Wide>(a) * static_cast<Wide>(b));
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_WRAPPING_H_
