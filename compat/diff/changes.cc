#include "compat/diff/changes.h"

#include <algorithm>

#include "runtime/io/format_tensor.h"

namespace graphrun::compat {
namespace {

// Short weights say more by their values than by their distance.
constexpr int64_t kMaxShownElements = 6;

StatusOr<std::string> WeightChangeText(const Spool& spool, const Spooled& a, const Spooled& b,
                                       const Distance& distance) {
  const auto is_short = [](const Spooled& weight) {
    return weight.shape.dims() <= 1 && weight.shape.num_elements() <= kMaxShownElements;
  };
  if (!is_short(a) || !is_short(b) || a.dtype != b.dtype) return distance.DebugString();
  TF_ASSIGN_OR_RETURN(const Tensor before, spool.Get(a));
  TF_ASSIGN_OR_RETURN(const Tensor after, spool.Get(b));
  return StrCat(FormatValues(before), " became ", FormatValues(after));
}

class PairComparer {
 public:
  PairComparer(const Matching& matching, const Spool& spool, const Tolerance& tolerance,
               std::vector<ItemChange>* changes)
      : matching_(matching), spool_(spool), tolerance_(tolerance), changes_(changes) {}

  Status Compare(int item_of_a) {
    in_a_ = item_of_a;
    const Outline::Item& a = matching_.a().items[in_a_];
    const Outline::Item& b = matching_.b().items[matching_.InB(in_a_)];
    const bool are_formulas = a.is_elementwise && b.is_elementwise;
    // A feed may replace any node, and a loop be stateful or not.
    if (a.op != b.op && (a.form != b.form || (!a.is_junction && !a.inputs.empty()))) {
      Add({"op", a.name, b.name, StrCat(a.op, " became ", b.op)}).is_material =
          are_formulas && a.form != b.form;
    }
    for (const auto& [name, attr] : a.attrs) {
      const auto other = b.attrs.find(name);
      if (other == b.attrs.end() || other->second.value == attr.value) continue;
      Add({"attr", a.name, b.name, StrCat(name, "=", attr.text, " became ", other->second.text)})
          .is_material = are_formulas && !attr.is_dtype;
    }
    for (const auto& [from_a, from_b] : matching_.InputsOfPair(in_a_)) {
      if (matching_.AreEquivalent(from_a, from_b)) continue;
      const Outline::Item& input_a = matching_.a().items[from_a.item];
      const Outline::Item& input_b = matching_.b().items[from_b.item];
      if (input_a.is_weight() && input_b.is_weight()) {
        TF_RETURN_IF_ERROR(CompareWeights(input_a, input_b));
      } else if (matching_.InB(from_a.item) != Matching::kNone &&
                 matching_.InA(from_b.item) != Matching::kNone) {
        Add({"input", a.name, b.name,
             StrCat("it read '", matching_.a().NameOf(from_a), "', and now reads '",
                    matching_.b().NameOf(from_b), "'")});
      }
    }
    return OkStatus();
  }

 private:
  ItemChange& Add(ModelChange change) {
    return changes_->emplace_back(ItemChange{std::move(change), in_a_, matching_.InB(in_a_)});
  }

  Status CompareWeights(const Outline::Item& a, const Outline::Item& b) {
    TF_ASSIGN_OR_RETURN(const Distance distance, spool_.Measure(b.weight, a.weight, tolerance_));
    if (distance.relative == 0) return OkStatus();  // As in a wider dtype.
    TF_ASSIGN_OR_RETURN(std::string text, WeightChangeText(spool_, a.weight, b.weight, distance));
    Add({"weight", a.name, b.name, std::move(text)}).is_material = distance.differing > 0;
    return OkStatus();
  }

  const Matching& matching_;
  const Spool& spool_;
  const Tolerance& tolerance_;
  std::vector<ItemChange>* changes_;
  int in_a_ = 0;
};

void AddArgumentChanges(const Signature& signature, std::string_view role,
                        const std::vector<Signature::Argument>& a,
                        const std::vector<Signature::Argument>& b,
                        std::vector<ModelChange>* changes) {
  const auto add = [&](const Signature::Argument& argument, std::string_view what) {
    changes->push_back({"signature", signature.name, signature.name,
                        StrCat(role, " '", argument.key, "' ", what)});
  };
  for (const Signature::Argument& before : a) {
    const auto after = std::ranges::find(b, before.key, &Signature::Argument::key);
    if (after == b.end()) {
      add(before, "is gone");
      continue;
    }
    const std::string old_type = FormatType(before.dtype, before.shape);
    const std::string new_type = FormatType(after->dtype, after->shape);
    if (old_type != new_type) add(before, StrCat("was ", old_type, ", and is ", new_type));
  }
  for (const Signature::Argument& after : b) {
    if (std::ranges::count(a, after.key, &Signature::Argument::key) == 0) add(after, "is new");
  }
}

}  // namespace

StatusOr<std::vector<ItemChange>> FindItemChanges(const Matching& matching, const Spool& spool,
                                                  const Tolerance& tolerance) {
  std::vector<ItemChange> changes;
  PairComparer comparer(matching, spool, tolerance, &changes);
  for (int id = 0; id < std::ssize(matching.b().items); ++id) {
    const Outline::Item& item = matching.b().items[id];
    if (matching.InA(id) != Matching::kNone) {
      TF_RETURN_IF_ERROR(comparer.Compare(matching.InA(id)));
    } else if (!item.is_weight()) {
      changes.push_back({{"added", "", item.name, item.op}, Matching::kNone, id});
    }
  }
  for (int id = 0; id < std::ssize(matching.a().items); ++id) {
    const Outline::Item& item = matching.a().items[id];
    if (matching.InB(id) != Matching::kNone || item.is_weight()) continue;
    changes.push_back({{"removed", item.name, "", item.op}, id, Matching::kNone});
  }
  return changes;
}

std::vector<ModelChange> FindSignatureChanges(const std::vector<Signature>& a,
                                              const std::vector<Signature>& b) {
  std::vector<ModelChange> changes;
  if (a.empty() || b.empty()) return changes;
  for (const Signature& before : a) {
    const auto after = std::ranges::find(b, before.name, &Signature::name);
    if (after == b.end()) {
      changes.push_back({"signature", before.name, "", "it is gone"});
      continue;
    }
    AddArgumentChanges(before, "input", before.inputs, after->inputs, &changes);
    AddArgumentChanges(before, "output", before.outputs, after->outputs, &changes);
  }
  for (const Signature& after : b) {
    if (std::ranges::count(a, after.name, &Signature::name) > 0) continue;
    changes.push_back({"signature", "", after.name, "it is new"});
  }
  return changes;
}

}  // namespace graphrun::compat
