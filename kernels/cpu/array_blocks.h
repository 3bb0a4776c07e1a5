// For a formula that takes several passes over an array: blocks that stay in the cache between
// them.
#ifndef GRAPHRUN_KERNELS_CPU_ARRAY_BLOCKS_H_
#define GRAPHRUN_KERNELS_CPU_ARRAY_BLOCKS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/cpu/operand.h"

namespace graphrun {

inline constexpr int64_t kArrayBlock = 512;

// Room for one block. Unlike an array of complex numbers, it is not cleared.
template <typename T>
union alignas(64) ArrayBlock {
  ArrayBlock() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  Operand<T> operand() const { return {data}; }

  // `size` consecutive elements of `from`, which are copied here only if they repeat.
  const T* Consecutive(Operand<T> from, int64_t size) {
    if (!from.repeats) return from.data;
    std::fill_n(data, size, *from.data);
    return data;
  }

  T data[kArrayBlock];
};

// Calls `body(size, out, operands...)` for each block of the `n` elements.
template <typename Body, typename Out, typename... In>
void ForEachArrayBlock(int64_t n, Out* out, Body body, Operand<In>... operands) {
  for (int64_t start = 0; start < n; start += kArrayBlock) {
    body(std::min(kArrayBlock, n - start), out + start,
         Operand<In>{&operands[start], operands.repeats}...);
  }
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_ARRAY_BLOCKS_H_
