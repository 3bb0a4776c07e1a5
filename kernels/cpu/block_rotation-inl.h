// The rotation of int8's blocks (see reduced_product.h), for code that Highway compiles once for
// each instruction set.
//
// With H a Hadamard matrix of size n and S a diagonal of signs, a row x becomes HSx / n and a
// column w becomes HSw. Without the signs, the mean of a block would become an outlier. A block's
// length is a multiple of 16, and n is the largest power of two that divides it.

// Highway flips HWY_TARGET_TOGGLE for each instruction set, which reopens this guard.
#if defined(GRAPHRUN_KERNELS_CPU_BLOCK_ROTATION_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHRUN_KERNELS_CPU_BLOCK_ROTATION_INL_H_
#undef GRAPHRUN_KERNELS_CPU_BLOCK_ROTATION_INL_H_
#else
#define GRAPHRUN_KERNELS_CPU_BLOCK_ROTATION_INL_H_
#endif

#include "kernels/cpu/vector_targets.h"

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#include "kernels/cpu/reduced_product.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::reduced::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);

// The top bits of a linear congruential sequence.
inline constexpr std::array<float, kBlock> kSigns = [] {
  std::array<float, kBlock> signs{};
  uint32_t state = 1;
  for (float& sign : signs) {
    state = state * 1664525 + 1013904223;
    sign = state >> 31 == 0 ? 1 : -1;
  }
  return signs;
}();

constexpr int64_t RotatedTogether(int64_t length) { return length & -length; }

// The stages of H that combine the lanes of one vector.
HWY_INLINE Floats TransformLanes(Floats x) {
  GRAPHRUN_UNROLLED
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const Ints lane = hn::Iota(kInts, 0);
    const Ints bit = hn::Set(kInts, distance);
    const Floats partner = hn::TableLookupLanes(x, hn::IndicesFromVec(kFloats, hn::Xor(lane, bit)));
    const auto is_second = hn::RebindMask(kFloats, hn::TestBit(lane, bit));
    x = hn::MulAdd(x, hn::IfThenElse(is_second, hn::Set(kFloats, -1), hn::Set(kFloats, 1)),
                   partner);
  }
  return x;
}

// The stages that combine `count` vectors, `together` at a time. They lie `step` floats apart.
HWY_INLINE void TransformVectors(float* values, int64_t count, int64_t together, int64_t step) {
  for (int64_t distance = 1; distance < together; distance *= 2) {
    for (int64_t i = 0; i < count; i = (i + distance + 1) & ~distance) {
      float* const first = values + i * step;
      float* const second = first + distance * step;
      const Floats a = hn::Load(kFloats, first);
      const Floats b = hn::Load(kFloats, second);
      hn::Store(hn::Add(a, b), kFloats, first);
      hn::Store(hn::Sub(a, b), kFloats, second);
    }
  }
}

// A block of a row, in registers.
template <int64_t kLength>
HWY_INLINE void LoadRotated(const float* values, Floats (&block)[kLength / kLanes]) {
  constexpr int64_t kTogether = RotatedTogether(kLength);
  GRAPHRUN_UNROLLED
  for (int64_t v = 0; v < kLength / kLanes; ++v) {
    const Floats sign = hn::LoadU(kFloats, &kSigns[v * kLanes]);
    const Floats factor = hn::Mul(sign, hn::Set(kFloats, 1.F / kTogether));
    block[v] = TransformLanes(hn::Mul(hn::LoadU(kFloats, values + v * kLanes), factor));
  }
  GRAPHRUN_UNROLLED
  for (int64_t distance = 1; distance < kTogether / kLanes; distance *= 2) {
    GRAPHRUN_UNROLLED
    for (int64_t v = 0; v < kLength / kLanes; ++v) {
      if ((v & distance) != 0) continue;
      const Floats a = block[v];
      block[v] = hn::Add(a, block[v + distance]);
      block[v + distance] = hn::Sub(a, block[v + distance]);
    }
  }
}

// The inverse of LoadRotated, in place.
HWY_INLINE void RotateBack(float* block, int64_t length) {
  TransformVectors(block, length / kLanes, RotatedTogether(length) / kLanes, kLanes);
  for (int64_t i = 0; i < length; i += kLanes) {
    const Floats sign = hn::LoadU(kFloats, &kSigns[i]);
    hn::Store(hn::Mul(TransformLanes(hn::Load(kFloats, block + i)), sign), kFloats, block + i);
  }
}

// A block of each column of a row-major matrix, in place. The columns are whole vectors.
HWY_INLINE void RotateColumns(float* matrix, int64_t rows, int64_t columns) {
  for (float* column = matrix; column < matrix + columns; column += kLanes) {
    for (int64_t row = 0; row < rows; ++row) {
      float* const place = column + row * columns;
      hn::Store(hn::Mul(hn::Load(kFloats, place), hn::Set(kFloats, kSigns[row])), kFloats, place);
    }
    TransformVectors(column, rows, RotatedTogether(rows), columns);
  }
}

}  // namespace graphrun::reduced::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // GRAPHRUN_KERNELS_CPU_BLOCK_ROTATION_INL_H_
