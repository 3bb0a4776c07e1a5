// A model of Yggdrasil Decision Forests, ready to predict.
#ifndef GRAPHRUN_MODULES_FOREST_FOREST_H_
#define GRAPHRUN_MODULES_FOREST_FOREST_H_

#include <array>
#include <string>
#include <vector>

#include "modules/forest/flat_trees.h"

namespace graphrun::forest {

// Immutable, and so thread-safe.
struct Forest {
  // What a tree adds to a row's sums.
  enum class Leaves {
    kNumbers,  // Its leaf's number, to the sum whose turn it is.
    kVotes,    // 1, to the sum of its leaf's class.
    kVectors,  // Its leaf's vector.
  };

  // What becomes of the sums, once they are scaled.
  enum class Link { kNone, kExp, kTwoClasses, kSoftmax };

  int64_t output_width() const { return link == Link::kTwoClasses ? 2 : std::ssize(initial_sums); }

  // `predictions` has output_width() for each row, and `leaves` one for each tree.
  void Predict(const Features& features, float* predictions) const;
  void FindLeaves(const Features& features, int32* leaves) const;

  FlatTrees trees;
  std::array<int64_t, Features::kBankCount> widths;
  std::vector<std::string> output_names;

  Leaves kind_of_leaves = Leaves::kNumbers;
  std::vector<float> initial_sums;
  float scale = 1;
  Link link = Link::kNone;

  // By node: the bits of a number, a class, or a place in `vectors`.
  std::vector<uint32_t> leaf_values;
  std::vector<float> vectors;

  // By node: how many leaves of its tree come before it in the file.
  std::vector<int32> leaf_numbers;
};

}  // namespace graphrun::forest

#endif  // GRAPHRUN_MODULES_FOREST_FOREST_H_
