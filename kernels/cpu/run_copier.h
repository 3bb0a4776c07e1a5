// The cheapest way to copy a run of elements whose length is known only at run time. A loop over
// many short runs is instantiated once for each way, and so calls no function for each run.
//
//   WithRunCopier(dtype, length, [&](auto copy) { for (...) copy(from, to); });
#ifndef GRAPHRUN_KERNELS_CPU_RUN_COPIER_H_
#define GRAPHRUN_KERNELS_CPU_RUN_COPIER_H_

#include <cstdint>
#include <cstring>

#include "runtime/core/tensor.h"

namespace graphrun {

// Longer runs go through memcpy.
inline constexpr int64_t kMaxInlineRunBytes = 32;

namespace run_copier_internal {

template <int kBytes>
struct Exactly {
  void operator()(const char* from, char* to) const { std::memcpy(to, from, kBytes); }
};

// Two moves of kBytes that overlap.
template <int kBytes>
struct UpToTwice {
  void operator()(const char* from, char* to) const {
    std::memcpy(to, from, kBytes);
    std::memcpy(to + bytes - kBytes, from + bytes - kBytes, kBytes);
  }
  int64_t bytes;
};

}  // namespace run_copier_internal

// Calls `loop` with a function that copies `length` elements of `dtype`, at least one, from its
// first argument to its second.
template <typename Loop>
void WithRunCopier(DataType dtype, int64_t length, Loop loop) {
  using run_copier_internal::Exactly;
  using run_copier_internal::UpToTwice;
  if (!DataTypeCanUseMemcpy(dtype)) {
    return loop([=](const char* from, char* to) { CopyElements(dtype, from, to, length); });
  }
  const int64_t bytes = length * DataTypeSize(dtype);
  if (bytes == 1) return loop(Exactly<1>());
  if (bytes < 4) return loop(UpToTwice<2>{bytes});
  if (bytes == 4) return loop(Exactly<4>());
  if (bytes < 8) return loop(UpToTwice<4>{bytes});
  if (bytes == 8) return loop(Exactly<8>());
  if (bytes <= 16) return loop(UpToTwice<8>{bytes});
  if (bytes <= kMaxInlineRunBytes) return loop(UpToTwice<16>{bytes});
  return loop([=](const char* from, char* to) { std::memcpy(to, from, bytes); });
}

// Roughly what one such copy costs, for ParallelFor.
constexpr double CyclesPerRun(int64_t bytes) { return 1 + static_cast<double>(bytes) / 16; }

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_RUN_COPIER_H_
