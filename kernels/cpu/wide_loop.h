// Loops that the compiler vectorises, for the formulas and types that vector_math.h does not serve.
//
// On x86 each is compiled twice: for AVX2, and as a plain loop for what is left over and for older
// CPUs. Neither fuses a product with a sum, so their results are the same.
#ifndef GRAPHRUN_KERNELS_CPU_WIDE_LOOP_H_
#define GRAPHRUN_KERNELS_CPU_WIDE_LOOP_H_

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/cpu/instruction_set.h"
#include "kernels/cpu/operand.h"

// Before a function that may be called only if HasWideLoops(). All that it calls is inlined.
#ifdef __x86_64__
#define GRAPHRUN_WIDE [[gnu::target("avx2"), gnu::flatten]]
#else
#define GRAPHRUN_WIDE [[gnu::flatten]]
#endif

// Before a loop whose iterations do not depend on each other.
#ifdef __clang__
#define GRAPHRUN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define GRAPHRUN_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace graphrun {

inline bool HasWideLoops() {
#ifdef __x86_64__
  return ActiveInstructionSet() >= InstructionSet::kAvx2;
#else
  return true;
#endif
}

// A loop of a fixed length needs no code for a remainder, which halves its time to compile.
inline constexpr int64_t kWideChunk = 32;

// Compilers do not vectorise loads of bool.
template <typename T>
using LoadedAs = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

namespace wide_loop_internal {

template <typename Body>
GRAPHRUN_WIDE void RunWide(Body body) {
  body();
}

// An argument by value would be copied in wider pieces than it was written in, which stalls.
template <typename Body>
GRAPHRUN_WIDE int64_t RunChunks(int64_t n, const Body& given) {
  const Body body = given;
  int64_t start = 0;
  for (; start + kWideChunk <= n; start += kWideChunk) {
    GRAPHRUN_INDEPENDENT
    for (int64_t i = 0; i < kWideChunk; ++i) body(start + i);
  }
  return start;
}

// An operand as consecutive elements, also where it repeats.
template <typename T>
struct Chunks {
  explicit Chunks(Operand<T> operand) : step(operand.repeats ? 0 : 1) {
    first = reinterpret_cast<const LoadedAs<T>*>(operand.data);
    if (!operand.repeats) return;
    std::fill_n(copies, kWideChunk, *first);
    first = copies;
  }
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;

  const LoadedAs<T>* first;
  int64_t step;
  union {
    LoadedAs<T> copies[kWideChunk];
  };
};

template <typename Formula, typename Out, typename... In>
GRAPHRUN_WIDE int64_t MapChunks(int64_t n, Formula formula, Out* out, const Chunks<In>&... chunks) {
  const auto map_chunk = [formula](Out* to, const LoadedAs<In>*... from) {
    GRAPHRUN_INDEPENDENT
    for (int64_t i = 0; i < kWideChunk; ++i) to[i] = formula(static_cast<In>(from[i])...);
  };
  int64_t start = 0;
  for (; start + kWideChunk <= n; start += kWideChunk) {
    map_chunk(out + start, (chunks.first + start * chunks.step)...);
  }
  return start;
}

}  // namespace wide_loop_internal

// Calls `body()`, compiled for the wider vectors where the CPU has them.
template <typename Body>
void RunWide(Body body) {
  if (HasWideLoops()) return wide_loop_internal::RunWide(body);
  body();
}

// out[i] = formula(operands[i]...) for i < n. `out` may be an operand that does not repeat.
template <typename Formula, typename Out, typename... In>
[[gnu::always_inline]] inline void MapWide(int64_t n, Formula formula, Out* out,
                                           Operand<In>... operands) {
  int64_t i = 0;
  if (n >= kWideChunk && HasWideLoops()) {
    i = wide_loop_internal::MapChunks(n, formula, out, wide_loop_internal::Chunks<In>(operands)...);
  }
  for (; i < n; ++i) out[i] = formula(operands[i]...);
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_WIDE_LOOP_H_
