// Highway 1.0 truncates to bfloat16, and emulates half without infinities, so it is of no use here.
#include "kernels/cpu/float16_arrays.h"

#include <bit>
#include <cmath>

#include "kernels/cpu/wide_loop.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace graphrun {
namespace {

float FromBfloat16(uint16 bits) { return std::bit_cast<float>(uint32{bits} << 16); }

uint16 ToBfloat16(float value) {
  constexpr uint32 kQuiet = 0x400000;
  const auto bits = std::bit_cast<uint32>(value);
  const uint32 rounded = bits + 0x7FFF + (bits >> 16 & 1);
  return (std::isnan(value) ? bits | kQuiet : rounded) >> 16;
}

// Each of these converts the whole vectors, and returns the number of their elements.

#ifdef __x86_64__
[[gnu::target("avx2,f16c")]] int64_t WidenHalvesBy8(const uint16* from, float* to, int64_t count) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i));
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(halves));
  }
  return i;
}

[[gnu::target("avx2,f16c")]] int64_t NarrowHalvesBy8(const float* from, uint16* to, int64_t count) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i), halves);
  }
  return i;
}

constexpr __mmask16 kAllLanes = 0xFFFF;  // GCC 12 warns about the forms that have no mask.

[[gnu::target("avx512f")]] int64_t WidenHalvesBy16(const uint16* from, float* to, int64_t count) {
  int64_t i = 0;
  for (; i + 16 <= count; i += 16) {
    const __m256i halves = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + i));
    _mm512_storeu_ps(to + i, _mm512_maskz_cvtph_ps(kAllLanes, halves));
  }
  return i;
}

[[gnu::target("avx512f")]] int64_t NarrowHalvesBy16(const float* from, uint16* to, int64_t count) {
  int64_t i = 0;
  for (; i + 16 <= count; i += 16) {
    const __m256i halves =
        _mm512_maskz_cvtps_ph(kAllLanes, _mm512_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + i), halves);
  }
  return i;
}

// AVX2 has no instruction that narrows integers in order.
[[gnu::target("avx512f,avx512bw"), gnu::flatten]] int64_t NarrowBfloat16sBy32(const float* from,
                                                                              uint16* to,
                                                                              int64_t count) {
  int64_t start = 0;
  for (; start + 32 <= count; start += 32) {
    GRAPHRUN_INDEPENDENT
    for (int64_t i = 0; i < 32; ++i) to[start + i] = ToBfloat16(from[start + i]);
  }
  return start;
}
#endif

}  // namespace

void WidenArray(DataType dtype, const void* from, float* to, int64_t count) {
  const auto* const bits = static_cast<const uint16*>(from);
  if (dtype == DT_BFLOAT16) {
    return MapWide(
        count, [](uint16 x) { return FromBfloat16(x); }, to, Operand<uint16>{bits});
  }
  int64_t done = 0;
#ifdef __x86_64__
  const InstructionSet set = ActiveInstructionSet();
  if (set == InstructionSet::kAvx2) done = WidenHalvesBy8(bits, to, count);
  if (set == InstructionSet::kAvx512) done = WidenHalvesBy16(bits, to, count);
#endif
  if (done < count) WidenToFloat(dtype, bits + done, to + done, count - done);
}

void NarrowArray(DataType dtype, const float* from, void* to, int64_t count) {
  auto* const bits = static_cast<uint16*>(to);
  const bool is_half = dtype == DT_HALF;
  int64_t done = 0;
#ifdef __x86_64__
  const InstructionSet set = ActiveInstructionSet();
  if (set == InstructionSet::kAvx2 && is_half) done = NarrowHalvesBy8(from, bits, count);
  if (set == InstructionSet::kAvx512) {
    done = (is_half ? NarrowHalvesBy16 : NarrowBfloat16sBy32)(from, bits, count);
  }
#endif
  if (done == count) return;
  if (is_half) return NarrowFromFloat(dtype, from + done, bits + done, count - done);
  MapWide(
      count - done, [](float x) { return ToBfloat16(x); }, bits + done,
      Operand<float>{from + done});
}

}  // namespace graphrun
