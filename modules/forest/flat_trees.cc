#include "modules/forest/flat_trees.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "kernels/cpu/wide_loop.h"

namespace graphrun::forest {
namespace {

// The loads of this many descents overlap.
constexpr int kLanes = 16;

// -1 if it is missing. One that the model does not know is 0.
int64_t KnownCategory(int32 category, const Source& source) {
  return category < -1 || category >= source.category_count ? 0 : category;
}

int64_t CategoryOf(const Features& features, int64_t row, const Source& source) {
  const int64_t width = features.widths[Features::kCategories];
  return KnownCategory(features.categories[row * width + source.index], source);
}

float NumberOf(const Features& features, int64_t row, const Source& source) {
  const float* const bank =
      source.bank == Features::kNumbers ? features.numbers : features.booleans;
  return bank[row * features.widths[source.bank] + source.index];
}

bool IsMissing(const Features& features, int64_t row, const Source& source) {
  if (source.bank == Features::kCategories) return CategoryOf(features, row, source) < 0;
  if (source.bank != Features::kSets) return std::isnan(NumberOf(features, row, source));
  const absl::Span<const int32> set = features.SetOf(row, source.index);
  return !set.empty() && set.front() == -1;
}

uint32_t Read(const Probe& probe, const Features& features, int64_t row) {
  if (probe.kind == Probe::kCategory) return CategoryOf(features, row, probe.source) + 1;
  if (probe.kind == Probe::kIsMissing)
    return std::bit_cast<uint32_t>(IsMissing(features, row, probe.source) ? 1.0F : 0.0F);
  const float value = NumberOf(features, row, probe.source);
  const bool is_high = probe.kind == Probe::kValueOrHigh && std::isnan(value);
  return std::bit_cast<uint32_t>(is_high ? std::numeric_limits<float>::infinity() : value);
}

// Some rows of a batch. Each probe's values for them lie together.
struct Block {
  const uint32_t* ValuesOf(uint32_t probe) const { return probed + size_t{probe} * rows; }

  const Features& features;
  int64_t first_row;
  int rows;
  const uint32_t* probed;
};

float Weighted(const LongTest::Term& term, uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return (std::isnan(value) ? term.stand_in : value) * term.weight;
}

bool Holds(const LongTest& test, const Block& block, int row_of_block) {
  const Features& features = block.features;
  const int64_t row = block.first_row + row_of_block;
  if (!test.terms.empty()) {
    float sum = 0;
    for (const LongTest::Term& term : test.terms)
      sum += Weighted(term, block.ValuesOf(term.probe)[row_of_block]);
    return sum >= test.threshold;
  }
  if (IsMissing(features, row, test.source)) return test.holds_if_missing;
  const auto is_listed = [&test](int32 category) {
    return std::ranges::binary_search(test.categories, KnownCategory(category, test.source));
  };
  if (test.source.bank == Features::kSets)
    return std::ranges::any_of(features.SetOf(row, test.source.index), is_listed);
  return is_listed(static_cast<int32>(CategoryOf(features, row, test.source)));
}

uint32_t BitOf(const uint32_t* bitmap, uint32_t value) {
  const uint32_t bit = std::min(value, bitmap[0]);
  return bitmap[1 + bit / 32] >> (bit % 32) & 1;
}

// A lane is one row in one tree. They are in the order of `leaves`, so a small batch fills the
// lanes with several trees.
template <bool kHasOnlyThresholds>
void DescendInLanes(const FlatTrees& forest, absl::Span<const FlatTrees::Tree> trees,
                    const Block& block, uint32_t* leaves) {
  const FlatTrees::Node* const nodes = forest.nodes.data();
  const size_t count = trees.size() * block.rows;
  const FlatTrees::Tree* tree = trees.data();
  int row = 0;
  for (size_t first = 0; first < count; first += kLanes) {
    uint32_t at[kLanes];
    int rows[kLanes];
    int depth = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      at[lane] = tree->root;
      rows[lane] = row;
      depth = std::max(depth, tree->depth);
      if (first + lane + 1 < count && ++row == block.rows) {  // Spare lanes repeat the last.
        row = 0;
        ++tree;
      }
    }
    for (uint32_t has_moved = 1; depth > 0 && has_moved != 0; --depth) {
      has_moved = 0;
      for (int lane = 0; lane < kLanes; ++lane) {
        const FlatTrees::Node& node = nodes[at[lane]];
        const uint32_t value = block.ValuesOf(node.probe)[rows[lane]];
        uint32_t holds = std::bit_cast<float>(value) >= node.threshold ? 1 : 0;
        if constexpr (!kHasOnlyThresholds) {
          holds |= node.is_long() ? Holds(forest.LongTestOf(node), block, rows[lane])
                                  : BitOf(&forest.bitmaps[node.bitmap], value);
        }
        has_moved |= at[lane] ^ node.if_false;
        at[lane] = node.if_false + holds;
      }
    }
    std::copy_n(at, std::min<size_t>(kLanes, count - first), leaves + first);
  }
}

// Takes a full block past every node of a tree, in vectors: the rows that are at a node move on.
// Children lie after their parents, so one pass will do.
void Sweep(const FlatTrees& forest, const FlatTrees::Tree& tree, const Block& block, uint32_t* at) {
  constexpr int kRows = FlatTrees::kRowsAtOnce;
  constexpr uint32_t kMostBitsToSweep = 512;
  std::fill_n(at, kRows, tree.root);
  for (uint32_t index = tree.root; index < tree.root + tree.size; ++index) {
    const FlatTrees::Node node = forest.nodes[index];
    if (node.if_false == index) continue;
    const uint32_t* const values = block.ValuesOf(node.probe);
    const auto move_on = [&](auto holds) {
#pragma omp simd
      for (int row = 0; row < kRows; ++row) {
        const uint32_t next = node.if_false + holds(row);
        at[row] = at[row] == index ? next : at[row];
      }
    };
    if (node.bitmap == 0) {
      move_on([&](int row) { return std::bit_cast<float>(values[row]) >= node.threshold; });
    } else if (!node.is_long() && forest.bitmaps[node.bitmap] < kMostBitsToSweep) {
      const uint32_t* const bitmap = &forest.bitmaps[node.bitmap];
      uint32_t holds[kRows] = {};
      for (uint32_t first = 0, last = bitmap[0]; first <= last; first += 32) {
        const uint32_t word = bitmap[1 + first / 32];
#pragma omp simd
        for (int row = 0; row < kRows; ++row) {
          const uint32_t bit = values[row] - first;
          holds[row] |= word >> (bit % 32) & static_cast<uint32_t>(bit / 32 == 0);
        }
      }
      move_on([&](int row) { return holds[row]; });
    } else if (node.is_long() && !forest.LongTestOf(node).terms.empty()) {
      float sums[kRows] = {};
      for (const LongTest::Term term : forest.LongTestOf(node).terms) {
        const uint32_t* const terms = block.ValuesOf(term.probe);
#pragma omp simd
        for (int row = 0; row < kRows; ++row) sums[row] += Weighted(term, terms[row]);
      }
      move_on(
          [&, least = forest.LongTestOf(node).threshold](int row) { return sums[row] >= least; });
    } else {
      for (int row = 0; row < kRows; ++row) {
        if (at[row] != index) continue;
        at[row] =
            node.if_false + (node.is_long() ? Holds(forest.LongTestOf(node), block, row)
                                            : BitOf(&forest.bitmaps[node.bitmap], values[row]));
      }
    }
  }
}

GRAPHRUN_WIDE void SweepWide(const FlatTrees& forest, const FlatTrees::Tree& tree,
                             const Block& block, uint32_t* at) {
  Sweep(forest, tree, block, at);
}

}  // namespace

void FlatTrees::Descend(const Features& features, int64_t first_row, int rows,
                        uint32_t* leaves) const {
  std::vector<uint32_t> probed(rows *
                               std::max<size_t>(probes.size(), 1));  // Leaves read the first.
  uint32_t* next = probed.data();
  for (const Probe& probe : probes) {
    for (int row = 0; row < rows; ++row) *next++ = Read(probe, features, first_row + row);
  }
  const Block block{features, first_row, rows, probed.data()};
  const bool has_only_thresholds = long_tests.empty() && bitmaps.size() == 2;
  const auto descend = has_only_thresholds ? DescendInLanes<true> : DescendInLanes<false>;
  if (rows < kRowsAtOnce) return descend(*this, trees, block, leaves);
  for (const Tree& tree : trees) {
    // A step of one row costs about what a sweep pays for this many nodes.
    constexpr uint32_t kNodesOfAStep = 32;
    if (tree.size / kNodesOfAStep <= static_cast<uint32_t>(tree.depth)) {
      (HasWideLoops() ? SweepWide : Sweep)(*this, tree, block, leaves);
    } else {
      descend(*this, {&tree, 1}, block, leaves);
    }
    leaves += rows;
  }
}

}  // namespace graphrun::forest
