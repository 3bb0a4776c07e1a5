#include "runtime/scoring/column_slots.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "runtime/io/rows/column_names.h"
#include "runtime/scoring/row_feed.h"

namespace graphrun {
namespace {

void AddSlotsOf(const RowInput& input, std::vector<ColumnSlot>& slots) {
  using enum ColumnSlot::Kind;
  slots.push_back({input.parses_examples ? kExamples : kInput, input});
  for (const ExampleFeature& feature : input.features) {
    if (feature.is_sequence) continue;
    slots.push_back({kFeature,
                     {.name = feature.key,
                      .dtype = feature.dtype,
                      .shape = WithBatch(feature.shape),
                      .is_optional = !feature.is_required}});
  }
}

// Null if there is none. A feature comes before its input, if they have one name.
ColumnSlot* SlotNamed(const std::string& name, std::vector<ColumnSlot>& slots) {
  ColumnSlot* found = nullptr;
  for (ColumnSlot& slot : slots) {
    if (slot.wanted.name == name && slot.kind != ColumnSlot::Kind::kExamples) return &slot;
    if (FoldedName(slot.wanted.name) == FoldedName(name)) found = &slot;
  }
  return found;
}

}  // namespace

StatusOr<ColumnSlots> ColumnSlots::Of(const std::vector<RowInput>& inputs,
                                      const ColumnRules& rules) {
  ColumnSlots slots;
  for (const RowInput& input : inputs) AddSlotsOf(input, slots.all);
  for (const RowInput& extra : rules.extras) slots.all.push_back({ColumnSlot::Kind::kExtra, extra});
  for (const std::string& rule : rules.sources) {
    const size_t equals = rule.find('=');
    ColumnSlot* const slot = SlotNamed(rule.substr(0, equals), slots.all);
    if (slot == nullptr || equals == std::string::npos) {
      return errors::NotFound("--column ", rule, ": expected INPUT=COLUMN; the model takes ",
                              StrJoin(slots.Names(), ", "));
    }
    slot->source = rule.substr(equals + 1);
  }
  for (const std::string& rule : rules.defaults) {
    const size_t equals = rule.find('=');
    if (equals == std::string::npos) {
      slots.last_default = rule;
    } else if (ColumnSlot* slot = SlotNamed(rule.substr(0, equals), slots.all)) {
      slot->fallback = rule.substr(equals + 1);
    } else {
      slots.column_defaults.emplace_back(rule.substr(0, equals), rule.substr(equals + 1));
    }
  }
  return slots;
}

std::vector<std::string> ColumnSlots::Names() const {
  std::vector<std::string> names;
  for (const ColumnSlot& slot : all) {
    if (slot.kind != ColumnSlot::Kind::kExamples) names.push_back(slot.wanted.name);
  }
  return names;
}

int ColumnSlots::Main() const {
  using enum ColumnSlot::Kind;
  std::vector<int> candidates;
  for (int i = 0; i < std::ssize(all); ++i) {
    if (all[i].kind == kInput || all[i].kind == kFeature) candidates.push_back(i);
  }
  if (candidates.size() > 1)
    std::erase_if(candidates, [&](int i) { return !all[i].is_required(); });
  return candidates.size() == 1 ? candidates.front() : -1;
}

TableHints ColumnSlots::Hints(const std::vector<std::string>& kept) const {
  TableHints hints = {.names = kept};
  const auto names = std::back_inserter(hints.names);
  for (const ColumnSlot& slot : all) {
    hints.names.push_back(slot.source.value_or(slot.wanted.name));
    if (slot.source) std::ranges::move(SplitColumnList(*slot.source), names);
    std::ranges::copy(slot.guessed, names);
  }
  const int main = Main();
  hints.takes_text = main >= 0 && all[main].wanted.dtype == DT_STRING;
  return hints;
}

std::vector<std::string> SplitColumnList(const std::string& list) {
  return absl::StrSplit(list, ',');
}

}  // namespace graphrun
