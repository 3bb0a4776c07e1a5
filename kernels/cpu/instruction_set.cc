#include "kernels/cpu/instruction_set.h"

#include <algorithm>
#include <cstdlib>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace graphrun {
namespace {

// Each takes the features that Highway compiles that target with.
InstructionSet InstructionSetOfCpu() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul") ||
      !__builtin_cpu_supports("aes")) {
    return InstructionSet::kBaseline;
  }
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return InstructionSet::kSse4;
  }
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512bw")) {
    return InstructionSet::kAvx2;
  }
  return InstructionSet::kAvx512;
#else
  return InstructionSet::kBaseline;
#endif
}

const std::string_view* NamedLimit() {
  const char* const limit = std::getenv("GRAPHRUN_MAX_ISA");
  return std::ranges::find(kInstructionSetNames, limit != nullptr ? limit : "");
}

// By InstructionSet.
std::array<DotProducts, 4> DotProductsOfCpu() {
  std::array<DotProducts, 4> dots;
#ifdef __x86_64__
  // Clang 14's __builtin_cpu_supports does not know all of these.
  unsigned first = 0;
  unsigned second = 0;
  unsigned unused = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &first, &unused);
  __get_cpuid_count(7, 1, &second, &unused, &unused, &unused);
  const auto has = [](unsigned bits, int bit) { return (bits >> bit & 1) != 0; };
  dots[static_cast<int>(InstructionSet::kAvx2)] = {.int8 = has(second, 4)};
  dots[static_cast<int>(InstructionSet::kAvx512)] = {has(first, 11), has(second, 5)};
#endif
  return dots;
}

InstructionSet& Active() {
  static InstructionSet active = BestInstructionSet();
  return active;
}

}  // namespace

InstructionSet BestInstructionSet() {
  return std::min(InstructionSetOfCpu(),
                  static_cast<InstructionSet>(NamedLimit() - kInstructionSetNames.begin()));
}

InstructionSet ActiveInstructionSet() { return Active(); }

DotProducts ActiveDotProducts() {
  static const bool is_limited = NamedLimit() != kInstructionSetNames.end();
  static const std::array<DotProducts, 4> dots = DotProductsOfCpu();
  return is_limited ? DotProducts() : dots[static_cast<int>(Active())];
}

void SetActiveInstructionSet(InstructionSet set) { Active() = set; }

}  // namespace graphrun
