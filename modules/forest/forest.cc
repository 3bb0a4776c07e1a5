#include "modules/forest/forest.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/core/parallel.h"

namespace graphrun::forest {
namespace {

// Calls `use(first_row, rows, leaves)` for each block of rows, from several threads.
template <typename Use>
void ForEachBlock(const FlatTrees& trees, const Features& features, Use use) {
  constexpr double kCyclesOfATree = 30;
  const size_t count = trees.trees.size();
  ParallelFor(
      features.rows, kCyclesOfATree * static_cast<double>(count), [&](int64_t begin, int64_t end) {
        std::vector<uint32_t> leaves(count *
                                     std::min<int64_t>(end - begin, FlatTrees::kRowsAtOnce));
        for (int64_t row = begin; row < end; row += FlatTrees::kRowsAtOnce) {
          const int rows = static_cast<int>(std::min<int64_t>(end - row, FlatTrees::kRowsAtOnce));
          trees.Descend(features, row, rows, leaves.data());
          use(row, rows, leaves.data());
        }
      });
}

// Tree by tree, so that a row's result does not depend on its batch.
void AddLeaves(const Forest& forest, const uint32_t* leaves, int rows, float* sums) {
  const size_t width = forest.initial_sums.size();
  const size_t stride = forest.output_width();
  const uint32_t* const values = forest.leaf_values.data();
  for (size_t tree = 0, turn = 0; tree < forest.trees.trees.size(); ++tree, leaves += rows) {
    if (forest.kind_of_leaves == Forest::Leaves::kNumbers) {
      for (int row = 0; row < rows; ++row)
        sums[row * stride + turn] += std::bit_cast<float>(values[leaves[row]]);
      turn = turn + 1 == width ? 0 : turn + 1;
    } else if (forest.kind_of_leaves == Forest::Leaves::kVotes) {
      for (int row = 0; row < rows; ++row) sums[row * stride + values[leaves[row]]] += 1;
    } else {
      for (int row = 0; row < rows; ++row) {
        const float* const vector = &forest.vectors[values[leaves[row]]];
        for (size_t i = 0; i < width; ++i) sums[row * stride + i] += vector[i];
      }
    }
  }
}

void ApplyLink(Forest::Link link, absl::Span<float> row) {
  constexpr float kLargestPoissonLogit = 19;
  switch (link) {
    case Forest::Link::kNone:
      return;
    case Forest::Link::kExp:
      row[0] = std::exp(std::clamp(row[0], -kLargestPoissonLogit, kLargestPoissonLogit));
      return;
    case Forest::Link::kTwoClasses:
      row[1] = 1 / (1 + std::exp(-row[0]));
      row[0] = 1 - row[1];
      return;
    case Forest::Link::kSoftmax:
      const float highest = std::ranges::max(row);
      float sum = 0;
      for (float& value : row) sum += value = std::exp(value - highest);
      for (float& value : row) value /= sum;
  }
}

}  // namespace

void Forest::Predict(const Features& features, float* predictions) const {
  const int64_t width = output_width();
  ForEachBlock(trees, features, [&](int64_t first_row, int rows, const uint32_t* leaves) {
    float* const sums = predictions + first_row * width;
    std::fill_n(sums, rows * width, 0.0F);
    AddLeaves(*this, leaves, rows, sums);
    for (float* row = sums; row != sums + rows * width; row += width) {
      for (size_t i = 0; i < initial_sums.size(); ++i) row[i] = row[i] * scale + initial_sums[i];
      ApplyLink(link, absl::MakeSpan(row, width));
    }
  });
}

void Forest::FindLeaves(const Features& features, int32* leaves) const {
  const int64_t count = std::ssize(trees.trees);
  ForEachBlock(trees, features, [&](int64_t first_row, int rows, const uint32_t* nodes) {
    for (int64_t tree = 0; tree < count; ++tree) {
      for (int row = 0; row < rows; ++row)
        leaves[(first_row + row) * count + tree] = leaf_numbers[*nodes++];
    }
  });
}

}  // namespace graphrun::forest
