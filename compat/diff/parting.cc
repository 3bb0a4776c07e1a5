#include "compat/diff/parting.h"

#include <algorithm>
#include <set>

namespace graphrun::compat {
namespace {

// A node whose error is within this factor of an input's has only passed that on.
constexpr double kMaxInheritedGrowth = 30;

}  // namespace

PartingFinder::PartingFinder(const Matching& matching, const std::vector<ItemChange>& changes,
                             const Options& options)
    : matching_(matching), changes_(changes), options_(options) {
  changes_by_item_[0].resize(matching.a().items.size());
  changes_by_item_[1].resize(matching.b().items.size());
  for (const ItemChange& change : changes) {
    const bool is_in_b = change.item_of_b != Matching::kNone;
    changes_by_item_[is_in_b][is_in_b ? change.item_of_b : change.item_of_a].push_back(&change);
  }
}

Status PartingFinder::Compare(const Trace& a, const Trace& b, const Spool& spool) {
  for (const auto& [port, values] : b.values) {
    const auto others = a.values.find(Port{matching_.InA(port.item), port.index});
    if (others == a.values.end()) continue;
    size_t count = std::min(values.size(), others->second.size());
    if (options_.are_optimized) {
      // A loop may have lost some of its outputs, and an invariant runs less often.
      if (matching_.b().items[port.item].is_junction) continue;
      if (values.size() != others->second.size()) count = 1;
    }
    for (size_t i = 0; i < count; ++i) {
      TF_ASSIGN_OR_RETURN(
          const Distance distance,
          spool.Measure(values[i].tensor, others->second[i].tensor, options_.tolerance));
      if (options_.are_optimized && !distance.mismatch.empty() && changes_.empty()) break;
      const int64_t iteration = values.size() > 1 ? static_cast<int64_t>(i) + 1 : 0;
      samples_[port].push_back({port, values[i].time, iteration, distance});
    }
  }
  return OkStatus();
}

std::vector<TensorPair> PartingFinder::Tensors() const {
  std::vector<const std::vector<Sample>*> in_order;
  for (const auto& [port, samples] : samples_) in_order.push_back(&samples);
  std::ranges::sort(in_order, {}, [](const std::vector<Sample>* samples) {
    const Sample& first = samples->front();
    return std::tuple(first.time, first.port.item, first.port.index);
  });
  std::vector<TensorPair> tensors;
  for (const std::vector<Sample>* samples : in_order) {
    tensors.push_back(PairOf(std::ranges::max(*samples, {}, [](const Sample& sample) {
      return std::pair(!sample.distance.agrees(), sample.distance.relative);
    })));
  }
  return tensors;
}

PartingFinder::Parting PartingFinder::BehindFetches(const std::vector<int>& fetches,
                                                    const TensorPair& output) const {
  // A difference that has healed on its way, as between two spellings of a layer, is not followed.
  std::vector<Port> pending;
  for (const int fetch : fetches) pending.push_back(matching_.b().fetches[fetch]);
  const Sample* earliest = nullptr;
  absl::flat_hash_set<int> followed;
  while (!pending.empty()) {
    const Port port = pending.back();
    pending.pop_back();
    const Sample* differing = FirstDiffering(port);
    if (differing == nullptr && samples_.contains(port)) continue;
    earliest = Earliest(earliest, differing);
    if (!followed.insert(port.item).second) continue;
    std::ranges::copy(matching_.b().items[port.item].inputs, std::back_inserter(pending));
  }
  if (earliest != nullptr) return FollowBack(earliest);

  const Port end = matching_.b().fetches[fetches.front()];
  const Surroundings before = LookBack({end}, std::numeric_limits<int64_t>::max());
  const Port end_of_a = matching_.a().fetches[fetches.front()];
  Parting parting{output, ChangesAt(before.items, {end_of_a})};
  if (!StartsHere(output.distance->relative, before, /*is_changed=*/true)) {
    return FollowBack(before.worst);
  }
  parting.tensors.a = matching_.a().NameOf(end_of_a);
  parting.tensors.b = matching_.b().NameOf(end);
  parting.tensors.op = matching_.b().items[end.item].op;
  return parting;
}

std::optional<PartingFinder::Parting> PartingFinder::Anywhere() const {
  if (const Sample* earliest = EarliestOfAll()) return FollowBack(earliest);
  return changes_.empty() ? std::nullopt : std::optional(AtChange(changes_.front()));
}

std::optional<PartingFinder::Parting> PartingFinder::Hidden() const {
  const auto is_unpaired = [](const ItemChange& change) {
    return change.item_of_a == Matching::kNone || change.item_of_b == Matching::kNone;
  };
  if (changes_.empty() || std::ranges::any_of(changes_, is_unpaired)) return std::nullopt;
  if (const Sample* earliest = options_.are_settings_equal ? EarliestOfAll() : nullptr) {
    return FollowBack(earliest);
  }
  for (const ItemChange& change : changes_) {
    const Outline::Item& a = matching_.a().items[change.item_of_a];
    const Outline::Item& b = matching_.b().items[change.item_of_b];
    const bool has_run = options_.are_optimized || samples_.contains(Port{change.item_of_b});
    const bool stands_alone = changes_by_item_[1][change.item_of_b].size() == 1;
    const bool is_untried = !has_run && (change.change.kind == "attr" || a.form != b.form);
    if ((change.is_material && stands_alone) || is_untried) return AtChange(change);
  }
  return std::nullopt;
}

const PartingFinder::Sample* PartingFinder::FirstDiffering(Port port) const {
  const auto found = samples_.find(port);
  if (found == samples_.end()) return nullptr;
  const auto differing = std::ranges::find_if(
      found->second, [](const Sample& sample) { return !sample.distance.agrees(); });
  return differing == found->second.end() ? nullptr : &*differing;
}

// Arithmetic on weights may run at any time, so it comes last. Either may be null.
const PartingFinder::Sample* PartingFinder::Earliest(const Sample* one, const Sample* other) const {
  if (one == nullptr || other == nullptr) return one == nullptr ? other : one;
  const auto rank = [this](const Sample* sample) {
    const Port port = sample->port;
    return std::tuple(!matching_.b().items[port.item].follows_feeds, sample->time, port.item,
                      port.index);
  };
  return rank(other) < rank(one) ? other : one;
}

const PartingFinder::Sample* PartingFinder::EarliestOfAll() const {
  const Sample* earliest = nullptr;
  for (const auto& [port, samples] : samples_) earliest = Earliest(earliest, FirstDiffering(port));
  return earliest;
}

PartingFinder::Surroundings PartingFinder::LookBack(std::vector<Port> ports, int64_t time) const {
  Surroundings found;
  while (!ports.empty()) {
    const Port port = ports.back();
    ports.pop_back();
    const auto known = samples_.find(port);
    if (known != samples_.end() && known->second.front().time < time) {
      const Sample& latest = *--std::ranges::lower_bound(known->second, time, {}, &Sample::time);
      if (found.worst == nullptr || latest.distance.relative > found.worst->distance.relative) {
        found.worst = &latest;
      }
    } else if (found.items.insert(port.item).second) {
      std::ranges::copy(matching_.b().items[port.item].inputs, std::back_inserter(ports));
    }
  }
  return found;
}

// With the items that only A has at or just before `ports_of_a`.
std::vector<ModelChange> PartingFinder::ChangesAt(const absl::flat_hash_set<int>& items_of_b,
                                                  std::vector<Port> ports_of_a) const {
  std::set<const ItemChange*> found;  // In their order.
  for (const int item : items_of_b) {
    found.insert(changes_by_item_[1][item].begin(), changes_by_item_[1][item].end());
  }
  while (!ports_of_a.empty()) {
    const int item = ports_of_a.back().item;
    ports_of_a.pop_back();
    const std::vector<const ItemChange*>& removal = changes_by_item_[0][item];
    if (removal.empty() || !found.insert(removal.front()).second) continue;
    std::ranges::copy(matching_.a().items[item].inputs, std::back_inserter(ports_of_a));
  }
  std::vector<ModelChange> changes;
  for (const ItemChange* each : found) changes.push_back(each->change);
  return changes;
}

bool PartingFinder::StartsHere(double error, const Surroundings& before, bool is_changed) const {
  if (before.worst == nullptr || before.worst->distance.relative == 0) return true;
  return (is_changed || !options_.are_settings_equal) &&
         error > kMaxInheritedGrowth * before.worst->distance.relative;
}

// A small change may pass the tolerance only some nodes later, so this goes on below it.
PartingFinder::Parting PartingFinder::FollowBack(const Sample* sample) const {
  while (true) {
    const int item = sample->port.item;
    Surroundings before = LookBack(matching_.b().items[item].inputs, sample->time);
    before.items.insert(item);
    std::vector<ModelChange> causes =
        ChangesAt(before.items, matching_.a().items[matching_.InA(item)].inputs);
    if (StartsHere(sample->distance.relative, before, !causes.empty())) {
      return {PairOf(*sample), std::move(causes)};
    }
    sample = before.worst;
  }
}

TensorPair PartingFinder::PairOf(const Sample& sample) const {
  const Port port = sample.port;
  return {matching_.a().NameOf({matching_.InA(port.item), port.index}), matching_.b().NameOf(port),
          matching_.b().items[port.item].op, sample.distance, sample.iteration};
}

PartingFinder::Parting PartingFinder::AtChange(const ItemChange& change) const {
  TensorPair pair;
  if (change.item_of_a != Matching::kNone) pair.a = matching_.a().NameOf({change.item_of_a});
  if (change.item_of_b != Matching::kNone) {
    pair.b = matching_.b().NameOf({change.item_of_b});
    pair.op = matching_.b().items[change.item_of_b].op;
  }
  if (const auto known = samples_.find(Port{change.item_of_b}); known != samples_.end()) {
    pair.distance = known->second.front().distance;
  }
  return {pair, {change.change}};
}

}  // namespace graphrun::compat
