// Holds two traces against each other, and follows a difference back to where it starts.
#ifndef GRAPHRUN_COMPAT_DIFF_PARTING_H_
#define GRAPHRUN_COMPAT_DIFF_PARTING_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "compat/diff/changes.h"
#include "compat/diff/trace.h"

namespace graphrun::compat {

// It goes by the ports and the times of B. Its arguments must outlive it.
class PartingFinder {
 public:
  using Parting = DiffReport::Parting;

  struct Options {
    Tolerance tolerance;
    bool are_settings_equal = true;  // So that an unchanged node cannot be at fault.
    bool are_optimized = false;      // So that rewrites may have moved or reshaped a value.
  };

  PartingFinder(const Matching& matching, const std::vector<ItemChange>& changes,
                const Options& options);

  Status Compare(const Trace& a, const Trace& b, const Spool& spool);

  // All that were compared, in the order of the run.
  std::vector<TensorPair> Tensors() const;

  // For the positions of the fetches that differ. `output` describes the first of them.
  Parting BehindFetches(const std::vector<int>& fetches, const TensorPair& output) const;

  // For runs of which one has failed: the first tensor that differs, or else the first change.
  std::optional<Parting> Anywhere() const;

  // For runs whose fetches agree: a change that these inputs hide. Where nodes have come or gone,
  // as when a batch norm is folded, differences within may be meant, so there is none.
  std::optional<Parting> Hidden() const;

 private:
  using Port = Outline::Port;

  struct Sample {
    Port port;
    int64_t time = 0;
    int64_t iteration = 0;
    Distance distance;
  };

  // The nearest values before some ports, and the items on the way to those.
  struct Surroundings {
    const Sample* worst = nullptr;
    absl::flat_hash_set<int> items;
  };

  const Sample* FirstDiffering(Port port) const;
  const Sample* Earliest(const Sample* one, const Sample* other) const;
  const Sample* EarliestOfAll() const;
  Surroundings LookBack(std::vector<Port> ports, int64_t time) const;
  std::vector<ModelChange> ChangesAt(const absl::flat_hash_set<int>& items_of_b,
                                     std::vector<Port> ports_of_a) const;
  bool StartsHere(double error, const Surroundings& before, bool is_changed) const;
  Parting FollowBack(const Sample* sample) const;
  TensorPair PairOf(const Sample& sample) const;
  Parting AtChange(const ItemChange& change) const;

  const Matching& matching_;
  const std::vector<ItemChange>& changes_;
  Options options_;
  std::vector<std::vector<const ItemChange*>> changes_by_item_[2];  // Of A, and of B.
  absl::flat_hash_map<Port, std::vector<Sample>> samples_;          // In the order of time.
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_PARTING_H_
