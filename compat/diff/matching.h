// Finds which items of two outlines stand for each other. Structure and weights come before names,
// since an export numbers its layers anew.
#ifndef GRAPHRUN_COMPAT_DIFF_MATCHING_H_
#define GRAPHRUN_COMPAT_DIFF_MATCHING_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "compat/diff/outline.h"

namespace graphrun::compat {

// Weights are not matched: they belong to the items that read them. Both outlines must outlive it.
class Matching {
 public:
  static constexpr int kNone = -1;

  // The outlines have as many fetches, in the same order.
  Matching(const Outline& a, const Outline& b);

  const Outline& a() const { return *sides_[0].outline; }
  const Outline& b() const { return *sides_[1].outline; }

  int InA(int item_of_b) const { return sides_[1].partners[item_of_b]; }
  int InB(int item_of_a) const { return sides_[0].partners[item_of_a]; }

  // The inputs of a pair, side by side, as far as both have some.
  std::vector<std::pair<Outline::Port, Outline::Port>> InputsOfPair(int item_of_a) const;

  // Whether both have the same value, as far as the items before them show.
  bool AreEquivalent(Outline::Port in_a, Outline::Port in_b) const;

 private:
  struct Reader {
    int item;
    int input;
  };

  struct Side {
    explicit Side(const Outline& of);

    bool IsOpen(int item) const;

    const Outline* outline;
    std::vector<int> partners;
    std::vector<Fingerprint> own;       // Of its form, attrs and weights.
    std::vector<Fingerprint> ancestry;  // Of those, and of all before it.
    std::vector<std::vector<Reader>> readers;
  };

  using Keyed = std::vector<std::pair<Fingerprint, int>>;
  using KeyOf = absl::FunctionRef<std::optional<Fingerprint>(const Side&, int item)>;

  void Pair(int in_a, int in_b);
  void PairUnique(const Keyed& in_a, const Keyed& in_b);
  void PairUniqueBy(KeyOf key_of);
  void PairIfAlike(Outline::Port in_a, Outline::Port in_b);
  void PairReaders(int item_of_a);
  void Spread();
  bool IsReplacedBy(int in_a, int in_b) const;
  bool PairReplacedOps();
  void SpreadPastReplacedOps();

  Side sides_[2];
  std::vector<int> paired_;  // Items of A, in the order of their pairing.

  // How many of those each search has started from.
  size_t followed_back_ = 0;
  size_t followed_on_ = 0;
  size_t searched_for_replaced_ = 0;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_MATCHING_H_
