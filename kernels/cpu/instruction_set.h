// Chooses which compiled version of the vector code runs. Highway's own dispatcher would do, but it
// is in a shared library that spends 4 to 7 ms calibrating a timer whenever it is loaded.
#ifndef GRAPHRUN_KERNELS_CPU_INSTRUCTION_SET_H_
#define GRAPHRUN_KERNELS_CPU_INSTRUCTION_SET_H_

#include <array>
#include <string_view>

namespace graphrun {

// The baseline is what the compiler targets anyway, which on Arm includes NEON.
enum class InstructionSet { kBaseline, kSse4, kAvx2, kAvx512 };
inline constexpr std::array<std::string_view, 4> kInstructionSetNames = {"baseline", "sse4", "avx2",
                                                                         "avx512"};

// The best that this CPU has, or the one that GRAPHRUN_MAX_ISA names if that is less.
InstructionSet BestInstructionSet();

InstructionSet ActiveInstructionSet();

// For tests. Weights that were packed before must not be used afterwards.
void SetActiveInstructionSet(InstructionSet set);

// The dot products that the CPU has in the vectors of the active set. None where GRAPHRUN_MAX_ISA
// names a set.
struct DotProducts {
  bool int8 = false;
  bool bfloat16 = false;
};
DotProducts ActiveDotProducts();

// `versions` are by InstructionSet, and null where one was not compiled.
template <typename Function>
Function* ActiveVersion(const std::array<Function*, 4>& versions) {
  auto index = static_cast<size_t>(ActiveInstructionSet());
  while (versions[index] == nullptr) --index;
  return versions[index];
}

}  // namespace graphrun

// The version to run of a function that Highway has compiled for each instruction set.
#define GRAPHRUN_DISPATCH(function)                                                          \
  ::graphrun::ActiveVersion<decltype(HWY_STATIC_DISPATCH(function))>(                        \
      {&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), \
       HWY_CHOOSE_AVX3(function)})

#endif  // GRAPHRUN_KERNELS_CPU_INSTRUCTION_SET_H_
