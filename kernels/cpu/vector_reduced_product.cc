// The function of reduced_product.h that multiplies.
#include <algorithm>
#include <array>

#include "kernels/cpu/reduced_product.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_reduced_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/reduced_dots-inl.h"
#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::reduced::HWY_NAMESPACE {
namespace {

using packed::kTileRows;
using vector_math::HWY_NAMESPACE::Clamped;
using vector_math::HWY_NAMESPACE::LoadFirst;
using vector_math::HWY_NAMESPACE::StoreFirst;

constexpr int64_t kLanes = hn::MaxLanes(kFloats);
constexpr int64_t kPanel = 2 * kLanes;

// The width of a tile: one panel with 16 registers, and two with 32.
constexpr int kTileVectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
constexpr int64_t kTileColumns = kTileVectors * kLanes;

// Longer rows are multiplied in parts, so that kMaxRows of them fit in the second-level cache.
constexpr int64_t kMaxPartWords = 512;

// The weights of some columns, which the tiles below each other read in turn. Meanwhile those of
// the next columns are fetched bit by bit, since they may have to come from memory.
struct WeightStrip {
  const char* weights;
  int64_t panel_bytes;
  uintptr_t ahead;  // Not a pointer, since it may pass the end of the weights.
  int64_t ahead_step;
};

// Advances `strip` past the steps.
template <typename Dot, int kRows, int kVectors>
HWY_INLINE void AddSteps(const float* const (&rows)[kRows], int64_t word, int64_t steps,
                         WeightStrip& strip, Floats (&sums)[kRows][kVectors]) {
  constexpr int64_t kVectorBytes = kLanes * Dot::kColumnBytes;
  for (const int64_t end = word + steps * Dot::kWordsPerStep; word < end;
       word += Dot::kWordsPerStep, strip.weights += 2 * kVectorBytes) {
    GRAPHRUN_UNROLLED
    for (int panel = 0; panel < kVectors / 2; ++panel) {
      const uintptr_t line = strip.ahead + panel * strip.panel_bytes;
      __builtin_prefetch(reinterpret_cast<const void*>(line), /*rw=*/0, /*locality=*/2);
    }
    strip.ahead += strip.ahead_step;
    GRAPHRUN_UNROLLED
    for (int k = 0; k < Dot::kWordsPerStep; ++k) {
      decltype(Dot::Weights(nullptr, 0)) weights[kVectors];
      GRAPHRUN_UNROLLED
      for (int v = 0; v < kVectors; ++v) {
        weights[v] =
            Dot::Weights(strip.weights + v / 2 * strip.panel_bytes + v % 2 * kVectorBytes, k);
      }
      GRAPHRUN_UNROLLED
      for (int r = 0; r < kRows; ++r) {
        const Ints value = RepeatedWord(rows[r] + word + k);
        GRAPHRUN_UNROLLED
        for (int v = 0; v < kVectors; ++v) Dot::Add(weights[v], value, sums[r][v]);
      }
    }
  }
}

template <int kRows, int kVectors, typename Visit>
HWY_INLINE void ForEachSum(Visit visit) {
  GRAPHRUN_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    GRAPHRUN_UNROLLED
    for (int v = 0; v < kVectors; ++v) visit(r, v);
  }
}

// Adds one block of `depth` values, whose header is at `word`, to `totals`.
template <typename Dot, int kRows, int kVectors>
HWY_INLINE void AddInt8Block(const float* const (&rows)[kRows], int64_t word, int64_t depth,
                             WeightStrip& strip, float* totals) {
  Floats sums[kRows][kVectors];
  ForEachSum<kRows, kVectors>([&](int r, int v)
                                  HWY_ATTR { sums[r][v] = hn::Set(kFloats, rows[r][word + 1]); });
  const char* const scales = strip.weights;
  strip.weights += kPanel * sizeof(float);
  AddSteps<Dot>(rows, word + kRowHeaderWords, depth / Dot::kValues, strip, sums);
  Floats column_scales[kVectors];
  GRAPHRUN_UNROLLED
  for (int v = 0; v < kVectors; ++v) {
    const char* const from = scales + v / 2 * strip.panel_bytes + v % 2 * sizeof(Floats);
    column_scales[v] = hn::BitCast(kFloats, LoadWords(from));
  }
  ForEachSum<kRows, kVectors>([&](int r, int v) HWY_ATTR {
    float* const total = totals + r * kTileColumns + v * kLanes;
    const Floats sum =
        hn::Mul(hn::ConvertTo(kFloats, hn::BitCast(kInts, sums[r][v])), column_scales[v]);
    hn::Store(hn::MulAdd(sum, hn::Set(kFloats, rows[r][word]), hn::Load(kFloats, total)), kFloats,
              total);
  });
}

// Sets `totals`, which is [kRows, kTileColumns]. Of `shared`, only `ahead` changes.
template <typename Dot, int kRows, int kVectors>
HWY_NOINLINE void SumTile(const packed::Product& p, int64_t row, WeightStrip* shared,
                          float* totals) {
  WeightStrip strip = *shared;
  const float* rows[kRows];
  GRAPHRUN_UNROLLED
  for (int r = 0; r < kRows; ++r) rows[r] = p.sources[row + r];
  const int64_t depth = Format{Dot::kIsInt8}.Padded(p.segment_length);
  Floats sums[kRows][kVectors];
  ForEachSum<kRows, kVectors>([&](int r, int v) HWY_ATTR { sums[r][v] = hn::Zero(kFloats); });
  if constexpr (!Dot::kIsInt8) {
    for (const int64_t word : p.segments) AddSteps<Dot>(rows, word, depth / 2, strip, sums);
  }
  ForEachSum<kRows, kVectors>([&](int r, int v) HWY_ATTR {
    hn::Store(sums[r][v], kFloats, totals + r * kTileColumns + v * kLanes);
  });
  if constexpr (Dot::kIsInt8) {
    for (int64_t word : p.segments) {
      for (int64_t done = 0; done < depth; done += kBlock) {
        AddInt8Block<Dot, kRows, kVectors>(rows, word, std::min(kBlock, depth - done), strip,
                                           totals);
        word += kRowHeaderWords + kBlock / Dot::kValues;
      }
    }
  }
  shared->ahead = strip.ahead;
}

void FinishTile(const packed::Product& p, int64_t row, int64_t rows, int64_t column,
                const float* totals) {
  const int64_t columns = std::min(kTileColumns, p.columns - column);
  const Clamp clamp = p.clamp;
  for (int64_t c = 0; c < columns; c += kLanes) {
    const int64_t lanes = columns - c;
    const Floats bias =
        p.bias != nullptr ? LoadFirst(kFloats, p.bias + column + c, lanes) : hn::Zero(kFloats);
    for (int64_t r = 0; r < rows; ++r) {
      Floats sum = hn::Add(hn::Load(kFloats, totals + r * kTileColumns + c), bias);
      if (p.addends != nullptr) {
        sum = hn::Add(sum, LoadFirst(kFloats, p.addends[row + r] + column + c, lanes));
      }
      StoreFirst(kFloats, Clamped(kFloats, sum, clamp.low, clamp.high),
                 p.results[row + r] + column + c, lanes);
    }
  }
}

// The results lie a row apart, which the processor does not foresee.
HWY_INLINE void PrefetchResults(const packed::Product& p, int64_t row, int64_t rows,
                                int64_t column) {
  constexpr int64_t kLineFloats = 16;
  const int64_t end = std::min(column + kTileColumns, p.columns);
  for (int64_t r = row; r < row + rows; ++r) {
    for (int64_t c = column; c < end; c += kLineFloats) {
      __builtin_prefetch(p.results[r] + c);
      if (p.addends != nullptr) __builtin_prefetch(p.addends[r] + c);
    }
  }
}

template <typename Dot, int kVectors>
constexpr std::array kTilesByHeight = {SumTile<Dot, 1, kVectors>, SumTile<Dot, 2, kVectors>,
                                       SumTile<Dot, 3, kVectors>, SumTile<Dot, 4, kVectors>,
                                       SumTile<Dot, 5, kVectors>, SumTile<Dot, 6, kVectors>};

// In tiles of nearly equal height: a low one would wait for its own sums.
template <typename Dot>
void MultiplyAtOnce(const packed::Product& p) {
  const int64_t tiles = CeilDivide(p.rows, kTileRows);
  const int64_t panel_bytes = p.panel_stride * static_cast<int64_t>(sizeof(float));
  constexpr int64_t kStepBytes = kPanel * Dot::kColumnBytes;
  const int64_t ahead_step = CeilDivide(kStepBytes + (Dot::kIsInt8 ? kStepBytes / 32 : 0), tiles);
  const int64_t lower = p.rows / tiles;
  const int64_t higher_tiles = p.rows % tiles;
  HWY_ALIGN float totals[kTileRows * kTileColumns];
  for (int64_t column = 0; column < p.columns; column += kTileColumns) {
    const float* const panel = p.panels + column / kPanel * p.panel_stride;
    const bool is_last = column + kTileColumns >= p.columns && p.next_panels != nullptr;
    const uintptr_t next =
        is_last ? reinterpret_cast<uintptr_t>(p.next_panels)
                : reinterpret_cast<uintptr_t>(panel) + kTileVectors / 2 * panel_bytes;
    WeightStrip strip{reinterpret_cast<const char*>(panel), panel_bytes, next, ahead_step};
    const auto& by_height =
        p.columns - column > kPanel ? kTilesByHeight<Dot, kTileVectors> : kTilesByHeight<Dot, 2>;
    for (int64_t tile = 0, row = 0; tile < tiles; ++tile) {
      const int64_t height = lower + (tile < higher_tiles ? 1 : 0);
      PrefetchResults(p, row, height, column);
      by_height[height - 1](p, row, &strip, totals);
      FinishTile(p, row, height, column, totals);
      row += height;
    }
  }
}

void MultiplyInParts(Format format, const packed::Product& p) {
  constexpr std::array kByFormat = {MultiplyAtOnce<EmulatedBfloat16>,
                                    MultiplyAtOnce<NativeBfloat16>, MultiplyAtOnce<EmulatedInt8>,
                                    MultiplyAtOnce<NativeInt8>};
  const auto multiply = kByFormat[2 * format.is_int8 + format.is_native];
  const int64_t parts = CeilDivide(p.segment_length, kMaxPartWords * format.RowValuesPerWord());
  if (p.segments.size() > 1 || parts == 1) return multiply(p);
  const int64_t length = CeilDivide(p.segment_length, parts * kBlock) * kBlock;
  packed::Product part = p;
  for (int64_t done = 0; done < p.segment_length; done += length) {
    const bool is_last = done + length >= p.segment_length;
    const int64_t offset = p.segments[0] + format.RowWords(done);
    part.segments = {&offset, 1};
    part.segment_length = std::min(length, p.segment_length - done);
    part.panels = p.panels + format.ColumnWords(done) * kPanel;
    part.next_panels = is_last ? p.panels + CeilDivide(p.columns, kPanel) * p.panel_stride
                               : part.panels + format.ColumnWords(length) * kPanel;
    part.clamp = is_last ? p.clamp : Clamp();
    multiply(part);
    part.bias = nullptr;
    part.addends = p.results;
  }
}

}  // namespace
}  // namespace graphrun::reduced::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::reduced {

void Multiply(Format format, const packed::Product& product) {
  GRAPHRUN_DISPATCH(MultiplyInParts)(format, product);
}

}  // namespace graphrun::reduced
#endif  // HWY_ONCE
