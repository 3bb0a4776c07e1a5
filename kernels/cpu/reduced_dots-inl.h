// One step along the depth of a reduced product, in each format, for code that Highway compiles
// once for each instruction set. vector_reduced_encoding.cc has the layouts.
//
// A step takes kValues along the depth, which are kWordsPerStep words of a row. In a panel, they
// take kColumnBytes for each column. Highway has no names for x86's dot products. As assembly they
// need no target of their own, and Format::For knows whether the CPU has them.
//
// Two habits keep the sums in registers under GCC: assembly writes to a plain variable, and integer
// sums are held in vectors of floats, since it copies between its several types of integer vectors.

// Highway flips HWY_TARGET_TOGGLE for each instruction set, which reopens this guard.
#if defined(GRAPHRUN_KERNELS_CPU_REDUCED_DOTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHRUN_KERNELS_CPU_REDUCED_DOTS_INL_H_
#undef GRAPHRUN_KERNELS_CPU_REDUCED_DOTS_INL_H_
#else
#define GRAPHRUN_KERNELS_CPU_REDUCED_DOTS_INL_H_
#endif

#include "kernels/cpu/vector_targets.h"

#include <hwy/highway.h>

#include <cstdint>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace graphrun::reduced::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;

HWY_INLINE Ints RepeatedWord(const float* word) {
  return hn::BitCast(kInts, hn::Set(kFloats, *word));
}

HWY_INLINE Ints LoadWords(const char* from) {
  return hn::BitCast(kInts, hn::Load(kFloats, reinterpret_cast<const float*>(from)));
}

// A bfloat16 is the upper half of a float.
struct EmulatedBfloat16 {
  static constexpr bool kIsInt8 = false;
  static constexpr int kWordsPerStep = 2;
  static constexpr int kValues = 2;
  static constexpr int kColumnBytes = 4;

  static HWY_INLINE Floats Weights(const char* from, int word) {
    const Ints pairs = LoadWords(from);
    return hn::BitCast(
        kFloats, word == 0 ? hn::ShiftLeft<16>(pairs) : hn::And(pairs, hn::Set(kInts, ~0xFFFF)));
  }
  static HWY_INLINE void Add(Floats weights, Ints row, Floats& sum) {
    sum = hn::MulAdd(weights, hn::BitCast(kFloats, row), sum);
  }
};

// Pairs are widened to 16 bits, where their sums cannot overflow.
struct EmulatedInt8 {
  static constexpr bool kIsInt8 = true;
  static constexpr int kWordsPerStep = 1;
  static constexpr int kValues = 2;
  static constexpr int kColumnBytes = 2;

#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE const char* Weights(const char* from, int /*word*/) { return from; }
  static HWY_INLINE void Add(const char* weights, Ints row, Floats& sum) {
    int16_t pair[2];
    std::memcpy(pair, &row.raw, sizeof(pair));
    const int32_t products =
        pair[0] * static_cast<int8_t>(weights[0]) + pair[1] * static_cast<int8_t>(weights[1]);
    sum = hn::BitCast(kFloats, hn::Add(hn::BitCast(kInts, sum), hn::Set(kInts, products)));
  }
#else
  static constexpr hn::Repartition<int16_t, decltype(kInts)> kShorts{};

  static HWY_INLINE auto Weights(const char* from, int /*word*/) {
    const hn::Rebind<int8_t, decltype(kShorts)> bytes;
    return hn::PromoteTo(kShorts, hn::LoadU(bytes, reinterpret_cast<const int8_t*>(from)));
  }
  static HWY_INLINE void Add(hn::Vec<decltype(kShorts)> weights, Ints row, Floats& sum) {
    Ints second = hn::Zero(kInts);
    const Ints first = hn::ReorderWidenMulAccumulate(kInts, weights, hn::BitCast(kShorts, row),
                                                     hn::Zero(kInts), second);
    const Ints products = hn::RearrangeToOddPlusEven(first, second);
    sum = hn::BitCast(kFloats, hn::Add(hn::BitCast(kInts, sum), products));
    // Else GCC adds up a whole block's products first, and runs out of registers.
#if HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128
    auto held = sum.raw;
    asm("" : "+v"(held));
    sum.raw = held;
#endif
  }
#endif
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
struct NativeInt8 {
  static constexpr bool kIsInt8 = true;
  static constexpr int kWordsPerStep = 1;
  static constexpr int kValues = 4;
  static constexpr int kColumnBytes = 4;

  static HWY_INLINE Ints Weights(const char* from, int /*word*/) { return LoadWords(from); }
  static HWY_INLINE void Add(Ints weights, Ints row, Floats& sum) {
    auto held = sum.raw;
#if HWY_TARGET == HWY_AVX2
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(held) : "x"(weights.raw), "x"(row.raw));
#else
    asm("vpdpbusd %2, %1, %0" : "+v"(held) : "v"(weights.raw), "v"(row.raw));
#endif
    sum.raw = held;
  }
};
#else
using NativeInt8 = EmulatedInt8;          // It is never chosen.
#endif

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
struct NativeBfloat16 {
  static constexpr bool kIsInt8 = false;
  static constexpr int kWordsPerStep = 1;
  static constexpr int kValues = 2;
  static constexpr int kColumnBytes = 4;

  static HWY_INLINE Ints Weights(const char* from, int /*word*/) { return LoadWords(from); }
  static HWY_INLINE void Add(Ints weights, Ints row, Floats& sum) {
    auto held = sum.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(held) : "v"(weights.raw), "v"(row.raw));
    sum.raw = held;
  }
};
#else
using NativeBfloat16 = EmulatedBfloat16;  // It is never chosen.
#endif

}  // namespace graphrun::reduced::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // GRAPHRUN_KERNELS_CPU_REDUCED_DOTS_INL_H_
