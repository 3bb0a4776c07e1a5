// The functions of reduced_product.h that encode its operands.
//
// A word of a panel holds consecutive values of one column: two in bfloat16, and four in native
// int8, which have 128 added since the instruction wants one operand unsigned. Emulated int8 has
// pairs of signed bytes instead. In int8, a row of scales comes before each block.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/cpu/reduced_product.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_reduced_encoding.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/block_rotation-inl.h"
#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::reduced::HWY_NAMESPACE {
namespace {

using vector_math::HWY_NAMESPACE::ForEachVector;
using vector_math::HWY_NAMESPACE::LoadFirst;
using vector_math::HWY_NAMESPACE::StoreFirst;

constexpr hn::RebindToUnsigned<decltype(kFloats)> kBits;
constexpr int64_t kPanel = 2 * kLanes;

constexpr float kLargestCode = 127;
constexpr uint32_t kUnsignedOffset = 128;
constexpr float kSmallestMagnitude = 1e-35F;  // Below it, a scale's reciprocal would overflow.

// The bits of the nearest bfloat16, as a float.
HWY_INLINE auto RoundedToBfloat16(Floats x) {
  const auto bits = hn::BitCast(kBits, x);
  const auto is_odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(kBits, 1));
  const auto rounded = hn::Add(hn::Add(bits, is_odd), hn::Set(kBits, 0x7FFF));
  const auto is_nan = hn::RebindMask(kBits, hn::IsNaN(x));
  return hn::And(hn::IfThenElse(is_nan, hn::Set(kBits, 0x7FC00000), rounded),
                 hn::Set(kBits, 0xFFFF0000));
}

// As integers, the bits of magnitudes are in their order, and NaN is the largest.
HWY_INLINE Ints MagnitudeBits(Floats x) { return hn::BitCast(kInts, hn::Abs(x)); }

HWY_INLINE Floats CodesPerUnit(Floats largest) {
  return hn::Div(hn::Set(kFloats, kLargestCode),
                 hn::Max(largest, hn::Set(kFloats, kSmallestMagnitude)));
}

HWY_INLINE Floats ScaleOf(Floats largest) {
  return hn::Mul(vector_math::HWY_NAMESPACE::AtLeast(kFloats, largest, kSmallestMagnitude),
                 hn::Set(kFloats, 1 / kLargestCode));
}

template <bool kNative>
void EncodeBfloat16Row(const float* values, int64_t depth, float* words) {
  const auto store = [words](int64_t i, Floats some, size_t count) HWY_ATTR {
    const auto bits = RoundedToBfloat16(some);
    if constexpr (kNative) {
      const hn::Rebind<uint16_t, decltype(kInts)> halves;
      HWY_ALIGN uint16_t narrow[kLanes];
      hn::Store(hn::DemoteTo(halves, hn::BitCast(kInts, hn::ShiftRight<16>(bits))), halves, narrow);
      std::memcpy(reinterpret_cast<uint16_t*>(words) + i, narrow, count * sizeof(uint16_t));
    } else {
      StoreFirst(kFloats, hn::BitCast(kFloats, bits), words + i, count);
    }
  };
  // A word that is half used is padded with a zero.
  words[Format{false, kNative}.RowWords(depth) - 1] = 0;
  int64_t i = 0;
  for (; i + kLanes <= depth; i += kLanes) store(i, hn::LoadU(kFloats, values + i), kLanes);
  if (i < depth) store(i, LoadFirst(kFloats, values + i, depth - i), depth - i);
}

// Returns the scale, which is not finite if a value is not.
template <typename Code, int64_t kLength>
HWY_NOINLINE float EncodeInt8Block(const float* values, float* words) {
  constexpr int64_t kVectors = kLength / kLanes;
  Floats block[kVectors];
  LoadRotated<kLength>(values, block);
  Ints bits = MagnitudeBits(block[0]);
  GRAPHRUN_UNROLLED
  for (int64_t v = 1; v < kVectors; ++v) bits = hn::Max(bits, MagnitudeBits(block[v]));
  const Floats largest = hn::BitCast(kFloats, hn::MaxOfLanes(kInts, bits));
  const Floats factor = CodesPerUnit(largest);
  const hn::Rebind<Code, decltype(kInts)> narrow;
  Code* const codes = reinterpret_cast<Code*>(words + kRowHeaderWords);
  Ints sum = hn::Zero(kInts);
  GRAPHRUN_UNROLLED
  for (int64_t v = 0; v < kVectors; ++v) {
    const Ints rounded = hn::NearestInt(hn::Mul(block[v], factor));
    hn::StoreU(hn::DemoteTo(narrow, rounded), narrow, codes + v * kLanes);
    sum = hn::Add(sum, rounded);
  }
  const auto total = static_cast<uint32_t>(hn::GetLane(hn::SumOfLanes(kInts, sum)));
  const bool is_native = sizeof(Code) == 1;
  words[1] = std::bit_cast<float>(is_native ? 0 - kUnsignedOffset * total : 0);
  return words[0] = hn::GetLane(ScaleOf(largest));
}

template <typename Code>
bool EncodeInt8Row(const float* values, int64_t depth, float* words) {
  constexpr std::array kByLength = {EncodeInt8Block<Code, 16>,  EncodeInt8Block<Code, 32>,
                                    EncodeInt8Block<Code, 48>,  EncodeInt8Block<Code, 64>,
                                    EncodeInt8Block<Code, 80>,  EncodeInt8Block<Code, 96>,
                                    EncodeInt8Block<Code, 112>, EncodeInt8Block<Code, kBlock>};
  constexpr Format kFormat{true, sizeof(Code) == 1};
  bool is_finite = true;
  float copy[kBlock];
  for (int64_t done = 0; done < depth; done += kBlock, words += kFormat.RowWords(kBlock)) {
    const int64_t count = std::min(kBlock, depth - done);
    const int64_t length = kFormat.Padded(count);
    const float* block = values + done;
    if (count < length) {
      std::fill(std::copy_n(block, count, copy), copy + length, 0.F);
      block = copy;
    }
    const auto encode = kByLength[length / 16 - 1];
    if (HWY_LIKELY(std::isfinite(encode(block, words)))) continue;
    // The signs of the infinities, with an infinite scale, give each result its own sign.
    is_finite = false;
    const bool has_nan = std::any_of(block, block + length, [](float x) { return std::isnan(x); });
    std::transform(block, block + length, copy,
                   [](float x) { return std::isinf(x) ? std::copysign(1.F, x) : 0; });
    encode(copy, words);
    words[0] = has_nan ? NAN : INFINITY;
  }
  return is_finite;
}

bool EncodeRow(Format format, const float* values, int64_t depth, float* words) {
  if (format.is_int8) {
    return (format.is_native ? EncodeInt8Row<int8_t> : EncodeInt8Row<int16_t>)(values, depth,
                                                                               words);
  }
  (format.is_native ? EncodeBfloat16Row<true> : EncodeBfloat16Row<false>)(values, depth, words);
  return true;
}

void DecodeRow(Format format, const float* words, int64_t depth, float* values) {
  if (!format.is_int8) {
    return ForEachVector(depth, [=](auto d, int64_t i) HWY_ATTR {
      const auto halves = hn::LoadU(hn::Rebind<uint16_t, decltype(d)>(),
                                    reinterpret_cast<const uint16_t*>(words) + i);
      const auto bits = hn::PromoteTo(hn::RebindToUnsigned<decltype(d)>(), halves);
      hn::StoreU(hn::BitCast(d, hn::ShiftLeft<16>(bits)), d, values + i);
    });
  }
  const hn::Rebind<int8_t, decltype(kInts)> bytes;
  HWY_ALIGN float block[kBlock];
  for (int64_t done = 0; done < depth; done += kBlock, words += format.RowWords(kBlock)) {
    const int64_t count = std::min(kBlock, depth - done);
    const auto* const codes = reinterpret_cast<const int8_t*>(words + kRowHeaderWords);
    for (int64_t i = 0; i < format.Padded(count); i += kLanes) {
      const Floats code = hn::ConvertTo(kFloats, hn::PromoteTo(kInts, hn::LoadU(bytes, codes + i)));
      hn::Store(hn::Mul(code, hn::Set(kFloats, words[0])), kFloats, block + i);
    }
    RotateBack(block, format.Padded(count));
    std::copy_n(block, count, values + done);
  }
}

// These encode a vector of the columns of a block, from so many `rows` of a panel of floats.

void EncodeBfloat16Columns(const float* from, int64_t rows, float* to) {
  for (int64_t row = 0; row < rows; row += 2, from += 2 * kPanel, to += kPanel) {
    const auto pair = hn::Or(hn::ShiftRight<16>(RoundedToBfloat16(hn::Load(kFloats, from))),
                             RoundedToBfloat16(hn::Load(kFloats, from + kPanel)));
    hn::Store(hn::BitCast(kFloats, pair), kFloats, to);
  }
}

bool EncodeInt8Columns(bool is_native, const float* floats, int64_t rows, int64_t column,
                       float* block) {
  const float* const from = floats + column;
  Ints bits = hn::Zero(kInts);
  for (int64_t row = 0; row < rows; ++row)
    bits = hn::Max(bits, MagnitudeBits(hn::Load(kFloats, from + row * kPanel)));
  const Floats largest = hn::BitCast(kFloats, bits);
  if (!hn::AllTrue(kFloats, hn::IsFinite(largest))) return false;
  hn::Store(ScaleOf(largest), kFloats, block + column);
  const Floats factor = CodesPerUnit(largest);
  const auto byte = [&](int64_t row) HWY_ATTR {
    const Ints code = hn::NearestInt(hn::Mul(hn::Load(kFloats, from + row * kPanel), factor));
    return is_native ? hn::Add(code, hn::Set(kInts, kUnsignedOffset))
                     : hn::And(code, hn::Set(kInts, 0xFF));
  };
  const auto pair = [&](int64_t row)
                        HWY_ATTR { return hn::Or(byte(row), hn::ShiftLeft<8>(byte(row + 1))); };
  float* const codes = block + kPanel;
  for (int64_t row = 0; is_native && row < rows; row += 4) {
    const Ints quad = hn::Or(pair(row), hn::ShiftLeft<16>(pair(row + 2)));
    hn::Store(hn::BitCast(kFloats, quad), kFloats, codes + row / 4 * kPanel + column);
  }
  const hn::Rebind<uint16_t, decltype(kInts)> halves;
  for (int64_t row = 0; !is_native && row < rows; row += 2) {
    hn::StoreU(hn::DemoteTo(halves, pair(row)), halves,
               reinterpret_cast<uint16_t*>(codes) + row / 2 * kPanel + column);
  }
  return true;
}

bool EncodePanel(Format format, const packed::Rows& from, float* panel) {
  HWY_ALIGN float floats[kBlock * kPanel];
  for (int64_t done = 0; done < from.rows; done += kBlock) {
    packed::Rows block = from;
    block.data += done * from.row_step;
    block.rows = std::min(kBlock, from.rows - done);
    packed::PackRows(block, floats);
    const int64_t rows = format.Padded(block.rows);
    std::fill(floats + block.rows * kPanel, floats + rows * kPanel, 0.F);
    if (format.is_int8) RotateColumns(floats, rows, kPanel);
    float* const to = panel + format.ColumnWords(done) * kPanel;
    for (const int64_t column : {int64_t{0}, kLanes}) {
      if (!format.is_int8) {
        EncodeBfloat16Columns(floats + column, rows, to + column);
      } else if (!EncodeInt8Columns(format.is_native, floats, rows, column, to)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace
}  // namespace graphrun::reduced::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::reduced {

Format Format::For(Precision precision) {
  const bool is_int8 = precision == Precision::kInt8;
  const DotProducts dots = ActiveDotProducts();
  return {is_int8, is_int8 ? dots.int8 : dots.bfloat16};
}

bool EncodeRow(Format format, const float* values, int64_t depth, float* words) {
  return GRAPHRUN_DISPATCH(EncodeRow)(format, values, depth, words);
}

void DecodeRow(Format format, const float* words, int64_t depth, float* values) {
  GRAPHRUN_DISPATCH(DecodeRow)(format, words, depth, values);
}

bool EncodePanel(Format format, const packed::Rows& from, float* panel) {
  return GRAPHRUN_DISPATCH(EncodePanel)(format, from, panel);
}

}  // namespace graphrun::reduced
#endif  // HWY_ONCE
