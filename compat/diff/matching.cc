#include "compat/diff/matching.h"

#include "absl/algorithm/container.h"

namespace graphrun::compat {
namespace {

// "hidden/MatMul" for two parts of "call/model/hidden/MatMul".
std::string_view LastParts(std::string_view name, int count) {
  size_t start = name.size();
  for (; count > 0 && start != name.npos && start > 0; --count) start = name.rfind('/', start - 1);
  return start == name.npos ? name : name.substr(start + 1);
}

bool HasTellingWeight(const Outline& outline, int item) {
  return absl::c_any_of(outline.items[item].inputs, [&outline](Outline::Port input) {
    const Spooled& weight = outline.items[input.item].weight;
    return DataTypeIsFloating(weight.dtype) && weight.shape.num_elements() > 1;
  });
}

}  // namespace

Matching::Side::Side(const Outline& of)
    : outline(&of), partners(of.items.size(), kNone), readers(of.items.size()) {
  for (const Outline::Item& item : of.items) {
    const int id = static_cast<int>(own.size());
    Fingerprint mine = item.weight.contents.With(item.form);
    for (const auto& [name, attr] : item.attrs) mine = mine.With(name).With(attr.value);
    Fingerprint earlier;
    for (int i = 0; i < std::ssize(item.inputs); ++i) {
      const Outline::Port input = item.inputs[i];
      readers[input.item].push_back({id, i});
      mine = mine.With(of.items[input.item].weight.contents);
      if (input.item < id) earlier = earlier.With(ancestry[input.item]).With(input.index);
    }
    own.push_back(mine);
    ancestry.push_back(mine.With(earlier));
  }
}

bool Matching::Side::IsOpen(int item) const {
  return partners[item] == kNone && !outline->items[item].is_weight();
}

Matching::Matching(const Outline& a, const Outline& b) : sides_{Side(a), Side(b)} {
  PairUniqueBy([](const Side& side, int item) { return side.ancestry[item]; });
  PairUniqueBy([](const Side& side, int item) {
    return HasTellingWeight(*side.outline, item) ? std::optional(side.own[item]) : std::nullopt;
  });
  for (size_t i = 0; i < a.fetches.size(); ++i) PairIfAlike(a.fetches[i], b.fetches[i]);
  SpreadPastReplacedOps();
  for (const int parts : {std::numeric_limits<int>::max(), 2}) {
    PairUniqueBy([parts](const Side& side, int item) {
      const Outline::Item& each = side.outline->items[item];
      return Fingerprint().With(each.form).With(LastParts(each.name, parts));
    });
    SpreadPastReplacedOps();
  }
}

std::vector<std::pair<Outline::Port, Outline::Port>> Matching::InputsOfPair(int item_of_a) const {
  const Outline::Item& first = a().items[item_of_a];
  const Outline::Item& second = b().items[InB(item_of_a)];
  std::vector<std::pair<Outline::Port, Outline::Port>> pairs;
  for (size_t i = 0; i < std::min(first.inputs.size(), second.inputs.size()); ++i) {
    pairs.emplace_back(first.inputs[i], second.inputs[i]);
  }
  if (!first.commutes || !second.commutes) return pairs;
  const auto likeness = [this](Outline::Port in_a, Outline::Port in_b) {
    if (AreEquivalent(in_a, in_b)) return 2;
    const bool are_unpaired = InB(in_a.item) == kNone && InA(in_b.item) == kNone;
    return are_unpaired && a().items[in_a.item].form == b().items[in_b.item].form ? 1 : 0;
  };
  if (likeness(first.inputs[0], second.inputs[1]) + likeness(first.inputs[1], second.inputs[0]) >
      likeness(first.inputs[0], second.inputs[0]) + likeness(first.inputs[1], second.inputs[1])) {
    std::swap(pairs[0].second, pairs[1].second);
  }
  return pairs;
}

bool Matching::AreEquivalent(Outline::Port in_a, Outline::Port in_b) const {
  return in_a.index == in_b.index &&
         (InB(in_a.item) == in_b.item ||
          sides_[0].ancestry[in_a.item] == sides_[1].ancestry[in_b.item]);
}

void Matching::Pair(int in_a, int in_b) {
  sides_[0].partners[in_a] = in_b;
  sides_[1].partners[in_b] = in_a;
  paired_.push_back(in_a);
}

// Pairs the items whose key each side has just once.
void Matching::PairUnique(const Keyed& in_a, const Keyed& in_b) {
  const auto sole_items = [](const Keyed& keyed) {
    absl::flat_hash_map<Fingerprint, int> items;
    for (const auto& [key, item] : keyed) {
      const auto [place, is_new] = items.try_emplace(key, item);
      if (!is_new) place->second = kNone;
    }
    return items;
  };
  const auto first = sole_items(in_a);
  const auto second = sole_items(in_b);
  for (const auto& [key, item] : in_a) {
    const auto other = second.find(key);
    if (first.at(key) == kNone || other == second.end() || other->second == kNone) continue;
    if (sides_[0].IsOpen(item) && sides_[1].IsOpen(other->second)) Pair(item, other->second);
  }
}

void Matching::PairUniqueBy(KeyOf key_of) {
  const auto keyed = [&key_of](const Side& side) {
    Keyed items;
    for (int item = 0; item < std::ssize(side.partners); ++item) {
      if (!side.IsOpen(item)) continue;
      if (const std::optional<Fingerprint> key = key_of(side, item)) items.emplace_back(*key, item);
    }
    return items;
  };
  PairUnique(keyed(sides_[0]), keyed(sides_[1]));
}

void Matching::PairIfAlike(Outline::Port in_a, Outline::Port in_b) {
  if (sides_[0].IsOpen(in_a.item) && sides_[1].IsOpen(in_b.item) &&
      a().items[in_a.item].form == b().items[in_b.item].form) {
    Pair(in_a.item, in_b.item);
  }
}

void Matching::PairReaders(int item_of_a) {
  const auto keyed = [](const Side& side, int item) {
    Keyed items;
    for (const Reader reader : side.readers[item]) {
      const Outline::Item& each = side.outline->items[reader.item];
      if (!side.IsOpen(reader.item)) continue;
      const int output = each.inputs[reader.input].index;
      items.emplace_back(Fingerprint().With(each.form).With(reader.input).With(output),
                         reader.item);
    }
    return items;
  };
  PairUnique(keyed(sides_[0], item_of_a), keyed(sides_[1], InB(item_of_a)));
}

// From each pair to its neighbours. Inputs come first, since their positions leave no doubt.
void Matching::Spread() {
  while (followed_on_ < paired_.size()) {
    if (followed_back_ == paired_.size()) {
      PairReaders(paired_[followed_on_++]);
      continue;
    }
    for (const auto& [in_a, in_b] : InputsOfPair(paired_[followed_back_++]))
      PairIfAlike(in_a, in_b);
  }
}

// For two items in the same place, whose ops differ.
bool Matching::IsReplacedBy(int in_a, int in_b) const {
  if (!sides_[0].IsOpen(in_a) || !sides_[1].IsOpen(in_b)) return false;
  const Outline::Item& first = a().items[in_a];
  const Outline::Item& second = b().items[in_b];
  if (first.name == second.name) return true;
  if (first.inputs.empty() || second.inputs.empty()) return false;
  const int before_a = first.inputs[0].item;
  const int before_b = second.inputs[0].item;
  const bool follow_alike = sides_[0].IsOpen(before_a) && sides_[1].IsOpen(before_b) &&
                            a().items[before_a].form == b().items[before_b].form;
  return follow_alike || absl::c_any_of(first.inputs, [&](Outline::Port input) {
           const int partner = InB(input.item);
           return std::ranges::count(second.inputs, partner, &Outline::Port::item) > 0;
         });
}

void Matching::SpreadPastReplacedOps() {
  searched_for_replaced_ = 0;
  do {
    Spread();
  } while (PairReplacedOps());
}

// Returns whether it has found any.
bool Matching::PairReplacedOps() {
  const size_t known = paired_.size();
  const auto pair_if_replaced = [this](Outline::Port in_a, Outline::Port in_b) {
    if (IsReplacedBy(in_a.item, in_b.item)) Pair(in_a.item, in_b.item);
  };
  for (size_t i = 0; i < a().fetches.size(); ++i) pair_if_replaced(a().fetches[i], b().fetches[i]);
  for (; searched_for_replaced_ < known; ++searched_for_replaced_) {
    for (const auto& [in_a, in_b] : InputsOfPair(paired_[searched_for_replaced_])) {
      pair_if_replaced(in_a, in_b);
    }
  }
  return paired_.size() > known;
}

}  // namespace graphrun::compat
