// The functions of packed_product.h.
#include <algorithm>
#include <array>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/packed_product.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::packed::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vector_math::HWY_NAMESPACE::Clamped;
using vector_math::HWY_NAMESPACE::LoadFirst;
using vector_math::HWY_NAMESPACE::StoreFirst;

constexpr hn::ScalableTag<float> kTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int64_t kLanes = hn::MaxLanes(kTag);
constexpr int64_t kPanel = 2 * kLanes;
constexpr int kUnroll = 2;  // With more, GCC spills sums to the stack.

// The width of a tile: one panel with 16 registers, and two with 32.
constexpr int kTileVectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;

// Longer rows are multiplied in parts, so that kMaxRows of them fit in the second-level cache.
constexpr int64_t kMaxSegmentLength = 512;

// Fetches the next panels bit by bit while some are in use, since they may have to come from
// memory.
struct Prefetcher {
  template <int kPanels>
  HWY_INLINE void Step(int64_t panel_stride) {
    GRAPHRUN_UNROLLED
    for (int i = 0; i < kPanels; ++i) {
      const uintptr_t line = address + i * panel_stride * sizeof(float);
      __builtin_prefetch(reinterpret_cast<const void*>(line), /*rw=*/0, /*locality=*/2);
    }
    address += bytes_per_step;
  }

  uintptr_t address;  // Not a pointer, since it may pass the end of the weights.
  int64_t bytes_per_step;
};

// The sums of kRows rows and kVectors vectors of columns, in registers. Of the last vector, only
// the lanes below `columns` exist in memory.
template <int kRows, int kVectors>
class Tile {
 public:
  HWY_INLINE Tile(const float* bias, int64_t columns) : columns_(columns) {
    GRAPHRUN_UNROLLED
    for (int v = 0; v < kVectors; ++v) {
      const Vector start =
          bias != nullptr ? LoadFirst(kTag, bias + v * kLanes, LanesOf(v)) : hn::Zero(kTag);
      GRAPHRUN_UNROLLED
      for (int r = 0; r < kRows; ++r) sums_[r][v] = start;
    }
  }

  HWY_INLINE void AddProducts(const float* const* sources, int64_t offset, const float* weights,
                              int64_t panel_stride) {
    Vector factors[kVectors];
    GRAPHRUN_UNROLLED
    for (int v = 0; v < kVectors; ++v) {
      factors[v] = hn::Load(kTag, weights + v / 2 * panel_stride + v % 2 * kLanes);
    }
    GRAPHRUN_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      const Vector value = hn::Set(kTag, sources[r][offset]);
      GRAPHRUN_UNROLLED
      for (int v = 0; v < kVectors; ++v) sums_[r][v] = hn::MulAdd(value, factors[v], sums_[r][v]);
    }
  }

  // Calls `visit(sum, row, column, lanes)`.
  template <typename Visit>
  HWY_INLINE void ForEach(Visit visit) {
    GRAPHRUN_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      GRAPHRUN_UNROLLED
      for (int v = 0; v < kVectors; ++v) visit(sums_[r][v], r, v * kLanes, LanesOf(v));
    }
  }

 private:
  HWY_INLINE int64_t LanesOf(int v) const {
    return v + 1 < kVectors ? kLanes : columns_ - v * kLanes;
  }

  Vector sums_[kRows][kVectors];
  int64_t columns_;
};

// Computes `tiles` tiles, one below the other.
template <int kRows, int kVectors>
HWY_NOINLINE void Strip(const Product& p, int64_t row, int64_t tiles, int64_t column,
                        Prefetcher* prefetcher) {
  const float* const panel = p.panels + column / kPanel * p.panel_stride;
  const float* const bias = p.bias != nullptr ? p.bias + column : nullptr;
  const int64_t panel_stride = p.panel_stride;
  const int64_t length = p.segment_length;
  const int64_t columns = p.columns - column;
  const bool clamps = p.clamp.Acts();
  Prefetcher ahead = *prefetcher;
  for (; tiles > 0; --tiles, row += kRows) {
    Tile<kRows, kVectors> tile(bias, columns);
    const float* sources[kRows];
    GRAPHRUN_UNROLLED
    for (int r = 0; r < kRows; ++r) sources[r] = p.sources[row + r];
    // The results lie a row apart, which the processor does not foresee.
    GRAPHRUN_UNROLLED
    for (int r = 0; r < kRows; ++r) {
      __builtin_prefetch(p.results[row + r] + column);
    }
    if (p.addends != nullptr) {
      tile.ForEach(
          [addends = p.addends + row, column](Vector& /*sum*/, int r, int64_t c, int64_t /*lanes*/)
              HWY_ATTR { __builtin_prefetch(addends[r] + column + c); });
    }
    const float* weights = panel;
    for (int64_t offset : p.segments) {
      const int64_t end = offset + length;
      for (; offset + kUnroll <= end; offset += kUnroll, weights += kUnroll * kPanel) {
        // A wider tile has one row, and is bound by its own loads.
        if constexpr (kVectors <= 4)
          ahead.Step<(std::min(kVectors, kTileVectors) + 1) / 2>(panel_stride);
        GRAPHRUN_UNROLLED
        for (int k = 0; k < kUnroll; ++k) {
          tile.AddProducts(sources, offset + k, weights + k * kPanel, panel_stride);
        }
      }
      for (; offset < end; ++offset, weights += kPanel) {
        tile.AddProducts(sources, offset, weights, panel_stride);
      }
    }
    if (p.addends != nullptr) {
      tile.ForEach(
          [addends = p.addends + row, column](Vector& sum, int r, int64_t c, int64_t lanes)
              HWY_ATTR { sum = hn::Add(sum, LoadFirst(kTag, addends[r] + column + c, lanes)); });
    }
    if (clamps) {
      tile.ForEach([&p](Vector& sum, int /*r*/, int64_t /*c*/, int64_t /*lanes*/)
                       HWY_ATTR { sum = Clamped(kTag, sum, p.clamp.low, p.clamp.high); });
    }
    float* results[kRows];
    GRAPHRUN_UNROLLED
    for (int r = 0; r < kRows; ++r) results[r] = p.results[row + r] + column;
    tile.ForEach([&results](Vector& sum, int r, int64_t c, int64_t lanes)
                     HWY_ATTR { StoreFirst(kTag, sum, results[r] + c, lanes); });
  }
  *prefetcher = ahead;
}

// All rows of some columns, in tiles of nearly equal height: a low one would wait for its own sums.
template <int kVectors>
void MultiplyColumns(const Product& p, int64_t column) {
  constexpr std::array kStrips = {Strip<1, kVectors>, Strip<2, kVectors>, Strip<3, kVectors>,
                                  Strip<4, kVectors>, Strip<5, kVectors>, Strip<6, kVectors>};
  static_assert(kStrips.size() == kTileRows);
  auto rows = static_cast<int>(p.rows);
  int64_t first = 0;
  if constexpr (kVectors == 1) {
    // A single vector needs more rows than that, to have enough sums under way.
    constexpr int kTallRows = 9;
    Prefetcher idle{reinterpret_cast<uintptr_t>(p.panels), 0};
    Strip<kTallRows, 1>(p, 0, rows / kTallRows, column, &idle);
    first = rows - rows % kTallRows;
    rows %= kTallRows;
    if (rows == 0) return;
  }
  const int tiles = (rows + kTileRows - 1) / kTileRows;
  const int height = rows / tiles;
  const int higher = rows % tiles;

  const bool is_last = column + kVectors * kLanes >= p.columns && p.next_panels != nullptr;
  const float* const next =
      is_last ? p.next_panels : p.panels + (column / kPanel + (kVectors + 1) / 2) * p.panel_stride;
  constexpr int kBytesPerStep = kUnroll * kPanel * sizeof(float);
  Prefetcher prefetcher{reinterpret_cast<uintptr_t>(next), (kBytesPerStep + tiles - 1) / tiles};
  if (higher > 0) kStrips[height](p, first, higher, column, &prefetcher);
  kStrips[height - 1](p, first + int64_t{higher} * (height + 1), tiles - higher, column,
                      &prefetcher);
}

// With few rows, several panels at once keep the multipliers busy. Returns the columns done.
template <int kRows, int kVectors>
int64_t MultiplyFewRows(const Product& p) {
  Prefetcher idle{reinterpret_cast<uintptr_t>(p.panels), 0};
  int64_t column = 0;
  for (; column + kVectors * kLanes <= p.columns; column += kVectors * kLanes) {
    Strip<kRows, kVectors>(p, 0, 1, column, &idle);
  }
  return column;
}

void MultiplyAtOnce(const Product& p) {
  constexpr std::array kByWidth = {MultiplyColumns<1>, MultiplyColumns<2>,
                                   MultiplyColumns<std::min(3, kTileVectors)>,
                                   MultiplyColumns<kTileVectors>};
  int64_t column = 0;
  if (p.rows == 1) column = MultiplyFewRows<1, 8>(p);
  if (p.rows == 2) column = MultiplyFewRows<2, 4>(p);
  if (p.rows == 3) column = MultiplyFewRows<3, 4>(p);
  while (column < p.columns) {
    const int64_t left = CeilDivide(p.columns - column, kLanes);
    // A single vector is slow, so five are two and three.
    const int64_t vectors = left == 5 ? 2 : std::min<int64_t>(left, kTileVectors);
    kByWidth[vectors - 1](p, column);
    column += vectors * kLanes;
  }
}

void MultiplyInParts(const Product& p) {
  if (p.segments.size() > 1 || p.segment_length <= kMaxSegmentLength) return MultiplyAtOnce(p);
  const int64_t parts = CeilDivide(p.segment_length, kMaxSegmentLength);
  const int64_t length = CeilDivide(p.segment_length, parts * kUnroll) * kUnroll;
  const float* const following = p.next_panels != nullptr
                                     ? p.next_panels
                                     : p.panels + CeilDivide(p.columns, kPanel) * p.panel_stride;
  Product part = p;
  for (int64_t done = 0; done < p.segment_length; done += length) {
    const bool is_last = done + length >= p.segment_length;
    const int64_t offset = p.segments[0] + done;
    part.segments = {&offset, 1};
    part.segment_length = std::min(length, p.segment_length - done);
    part.panels = p.panels + done * kPanel;
    part.next_panels = is_last ? following : part.panels + length * kPanel;
    part.clamp = is_last ? p.clamp : Clamp();
    MultiplyAtOnce(part);
    part.bias = nullptr;
    part.addends = p.results;
  }
}

#if HWY_TARGET == HWY_SCALAR
int64_t PackTransposed(const Rows& /*from*/, const float* /*scale*/, float* /*panel*/) { return 0; }
#else
// Four consecutive floats, from `row` on, of every fourth of the `columns`.
template <typename D>
HWY_INLINE hn::Vec<D> LoadQuads(D d, const float* const* columns, int64_t row) {
  constexpr int64_t kCount = hn::MaxLanes(D());
  if constexpr (kCount == 4) {
    return hn::LoadU(d, *columns + row);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadQuads(half, columns + kCount / 2, row),
                       LoadQuads(half, columns, row));
  }
}

// For weights whose columns are consecutive, four rows at a time. Returns the rows done.
int64_t PackTransposed(const Rows& from, const float* scale, float* panel) {
  const int64_t rows = from.rows / 4 * 4;
  for (const int64_t column : {int64_t{0}, kLanes}) {
    const float* columns[kLanes];
    for (int64_t c = 0; c < kLanes; ++c) {
      columns[c] = from.data + std::min(column + c, from.columns - 1) * from.column_step;
    }
    const auto exists = hn::FirstN(kTag, std::clamp<int64_t>(from.columns - column, 0, kLanes));
    const Vector factor = hn::LoadU(kTag, scale + column);
    const auto store = [&](Vector values, float* to) HWY_ATTR {
      hn::Store(hn::IfThenElseZero(exists, hn::Mul(values, factor)), kTag, to);
    };
    for (int64_t row = 0; row < rows; row += 4) {
      const Vector a = LoadQuads(kTag, columns, row);
      const Vector b = LoadQuads(kTag, columns + 1, row);
      const Vector c = LoadQuads(kTag, columns + 2, row);
      const Vector d = LoadQuads(kTag, columns + 3, row);
      const auto store_two = [&](Vector ac, Vector bd, float* to) HWY_ATTR {
        store(hn::InterleaveLower(kTag, ac, bd), to);
        store(hn::InterleaveUpper(kTag, ac, bd), to + kPanel);
      };
      float* const to = panel + row * kPanel + column;
      store_two(hn::InterleaveLower(kTag, a, c), hn::InterleaveLower(kTag, b, d), to);
      store_two(hn::InterleaveUpper(kTag, a, c), hn::InterleaveUpper(kTag, b, d), to + 2 * kPanel);
    }
  }
  return rows;
}
#endif

void PackPanelRows(const Rows& from, float* panel) {
  float scale[kPanel];
  for (int64_t c = 0; c < kPanel; ++c) {
    scale[c] = from.scale != nullptr && c < from.columns ? from.scale[c] : 1;
  }
  const bool is_transposed = from.row_step == 1 && from.column_step != 1;
  int64_t r = is_transposed ? PackTransposed(from, scale, panel) : 0;
  for (panel += r * kPanel; r < from.rows; ++r, panel += kPanel) {
    const float* const row = from.data + r * from.row_step;
    if (from.column_step == 1) {
      for (const int64_t c : {int64_t{0}, kLanes}) {
        const Vector values =
            c < from.columns ? LoadFirst(kTag, row + c, from.columns - c) : hn::Zero(kTag);
        hn::Store(hn::Mul(values, hn::LoadU(kTag, scale + c)), kTag, panel + c);
      }
      continue;
    }
    for (int64_t c = 0; c < from.columns; ++c) panel[c] = row[c * from.column_step] * scale[c];
    std::fill(panel + from.columns, panel + kPanel, 0.F);
  }
}

int64_t ColumnsOfPanel() { return kPanel; }

}  // namespace
}  // namespace graphrun::packed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::packed {

int64_t PanelColumns() { return GRAPHRUN_DISPATCH(ColumnsOfPanel)(); }

void PackRows(const Rows& from, float* panel) { GRAPHRUN_DISPATCH(PackPanelRows)(from, panel); }

void Multiply(const Product& product) { GRAPHRUN_DISPATCH(MultiplyInParts)(product); }

}  // namespace graphrun::packed
#endif  // HWY_ONCE
