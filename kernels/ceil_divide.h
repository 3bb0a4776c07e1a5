// How many pieces of a given size it takes to cover a count.
#ifndef GRAPHRUN_KERNELS_CEIL_DIVIDE_H_
#define GRAPHRUN_KERNELS_CEIL_DIVIDE_H_

#include <cstdint>

namespace graphrun {

// `count` is not negative, and `piece` is positive.
constexpr int64_t CeilDivide(int64_t count, int64_t piece) { return (count + piece - 1) / piece; }

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CEIL_DIVIDE_H_
