// Gives libFuzzer the target that GRAPHRUN_FUZZ_TARGET names. With GRAPHRUN_FUZZ_SEEDS, it writes
// that target's seeds to this folder instead. scripts/sanitize.sh sets both.
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "tests/fuzz/target.h"

namespace graphrun::fuzz {
namespace {

const Target& ChosenTarget() {
  static const Target* const chosen = [] {
    const char* const name = std::getenv("GRAPHRUN_FUZZ_TARGET");
    for (const Target* target : AllTargets()) {
      if (name != nullptr && std::string_view(name) == target->name) return target;
    }
    std::cerr << "GRAPHRUN_FUZZ_TARGET must be one of:";
    for (const Target* target : AllTargets()) std::cerr << " " << target->name;
    std::cerr << "\n";
    std::exit(2);
  }();
  return *chosen;
}

void WriteSeeds(const char* folder) {
  int count = 0;
  for (const std::string& seed : ChosenTarget().seeds()) {
    std::ofstream(StrCat(folder, "/seed-", count++), std::ios::binary) << seed;
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t capacity);

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  if (const char* const folder = std::getenv("GRAPHRUN_FUZZ_SEEDS")) {
    WriteSeeds(folder);
    std::exit(0);
  }
  LowerLimits();
  return 0;
}

// A Finding ends the process, as libFuzzer expects.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  ChosenTarget().run({data, size}).IgnoreError();
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t capacity, unsigned seed) {
  Dice dice(seed);
  const auto mutate = ChosenTarget().mutate;
  if (mutate == nullptr || dice.OneIn(50)) return LLVMFuzzerMutate(data, size, capacity);
  const std::string mutated = mutate({data, size}, dice);
  return mutated.size() > capacity ? size : mutated.copy(data, capacity);
}

}  // namespace graphrun::fuzz
