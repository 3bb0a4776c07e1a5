// Decision trees in one array, which many rows descend side by side.
#ifndef GRAPHRUN_MODULES_FOREST_FLAT_TREES_H_
#define GRAPHRUN_MODULES_FOREST_FLAT_TREES_H_

#include <cstdint>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun::forest {

// The features of a batch, as the ops get them. They have been checked against each other.
struct Features {
  enum Bank { kNumbers, kBooleans, kCategories, kSets, kBankCount };

  // The items of a row's set, or the one item -1 if it is missing.
  absl::Span<const int32> SetOf(int64_t row, int index) const {
    const int64_t cell = row * widths[kSets] + index;
    return set_items.subspan(set_splits[cell], set_splits[cell + 1] - set_splits[cell]);
  }

  int64_t rows = 0;
  int64_t widths[kBankCount] = {};
  const float* numbers = nullptr;  // These two are NaN where they are missing.
  const float* booleans = nullptr;
  const int32* categories = nullptr;  // -1 where they are missing.
  absl::Span<const int32> set_items;
  absl::Span<const int64> set_splits;
};

// Where a column of the training data is among the features.
struct Source {
  Features::Bank bank = Features::kBankCount;  // That means nowhere.
  int index = 0;
  int64_t category_count = 0;
};

// A row is first turned into 32 bits for each of these, so that a node need only compare.
struct Probe {
  enum Kind {
    kValue,        // A float, which is NaN if it is missing, and so below any threshold.
    kValueOrHigh,  // Infinity instead.
    kIsMissing,    // The float 1 or 0.
    kCategory,     // An integer: 0 if it is missing, and otherwise 1 more than the category.
  };

  Source source;
  Kind kind;
};

// A test that does not fit in a node.
struct LongTest {
  struct Term {
    uint32_t probe;
    float weight;
    float stand_in;
  };

  // With terms, it holds if their sum reaches the threshold. Otherwise, if the source's category or
  // one of its set is among the sorted `categories`.
  std::vector<Term> terms;
  float threshold = 0;
  Source source;
  std::vector<int32_t> categories;
  bool holds_if_missing = false;
};

struct FlatTrees {
  static constexpr uint32_t kIsLongTest = 0x80000000;

  // Its test holds if the probe reaches the threshold, or has its bit set in the bitmap. A leaf
  // leads to itself.
  struct Node {
    bool is_long() const { return (bitmap & kIsLongTest) != 0; }

    float threshold;  // NaN for none.
    uint32_t probe;
    uint32_t if_false;  // The next node is for where it holds.
    uint32_t bitmap;    // A place in `bitmaps`, or kIsLongTest and one in `long_tests`.
  };

  struct Tree {
    uint32_t root;
    uint32_t size;  // Its nodes follow the root.
    int depth;
  };

  static constexpr int kRowsAtOnce = 64;

  const LongTest& LongTestOf(const Node& node) const {
    return long_tests[node.bitmap & ~kIsLongTest];
  }

  // Sets `leaves[tree * rows + i]` to the node where row `first_row + i` ends, for up to
  // kRowsAtOnce rows.
  void Descend(const Features& features, int64_t first_row, int rows, uint32_t* leaves) const;

  std::vector<Node> nodes;
  std::vector<Tree> trees;
  std::vector<Probe> probes;
  std::vector<LongTest> long_tests;

  // Each is the number of its last bit, which is clear and stands for all later ones too, and then
  // its bits. The first has none set.
  std::vector<uint32_t> bitmaps = {0, 0};
};

}  // namespace graphrun::forest

#endif  // GRAPHRUN_MODULES_FOREST_FLAT_TREES_H_
