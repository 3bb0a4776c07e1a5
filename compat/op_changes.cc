#include "compat/op_changes.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "compat/signatures.h"
#include "runtime/core/data_type.h"

namespace graphrun::compat {
namespace {

constexpr char kNewOpAdvice[] = "keep the op as it was, and add one of a new name";

// A list whose default would bring the slots beyond this number counts as one.
constexpr int64_t kMaxFlatSlots = 1 << 12;

// One tensor among an op's inputs or outputs, or a list whose length the node chooses.
struct Slot {
  std::string name;
  std::string type;
  bool is_ref = false;
};

// The arguments of `op` as a node of `old` sees them: attrs that `old` has stay symbolic, and the
// others take their defaults.
std::vector<Slot> FlattenArgs(const ArgProtos& args, const proto::OpDef& op,
                              const proto::OpDef& old) {
  const auto fixed = [&](const std::string& attr) {
    return FindAttrDef(old, attr) == nullptr ? FindDefault(&op, attr) : nullptr;
  };
  const auto dtype_name = [](int dtype) { return DataTypeString(static_cast<DataType>(dtype)); };
  std::vector<Slot> slots;
  for (const ArgProto& arg : args) {
    const int64_t room = std::max<int64_t>(kMaxFlatSlots - std::ssize(slots), 1);
    const proto::AttrValue* types = fixed(arg.type_list_attr());
    if (types != nullptr && types->list().type_size() <= room) {
      for (const int dtype : types->list().type()) {
        slots.push_back({arg.name(), dtype_name(dtype), arg.is_ref()});
      }
      continue;
    }
    Slot slot{arg.name(), arg.type_attr() + arg.type_list_attr(), arg.is_ref()};
    if (slot.type.empty()) slot.type = dtype_name(arg.type());
    if (const proto::AttrValue* type = fixed(arg.type_attr())) slot.type = dtype_name(type->type());
    int64_t count = 1;
    const proto::AttrValue* length = fixed(arg.number_attr());
    if (length != nullptr && length->i() <= room) {
      count = std::max<int64_t>(length->i(), 0);
    } else if (!arg.number_attr().empty()) {
      slot.type = StrCat(arg.number_attr(), " * ", slot.type);
    }
    slots.insert(slots.end(), count, slot);
  }
  return slots;
}

std::string SlotsText(const std::vector<Slot>& slots) {
  std::vector<std::string> items;
  for (const Slot& slot : slots) items.push_back(StrCat(slot.name, ": ", slot.type));
  return StrCat("(", StrJoin(items, ", "), ")");
}

// Without what no graph depends on.
proto::OpDef WithoutDocs(proto::OpDef op) {
  op.clear_summary();
  op.clear_description();
  for (ArgProto& arg : *op.mutable_input_arg()) arg.clear_description();
  for (ArgProto& arg : *op.mutable_output_arg()) arg.clear_description();
  for (AttrProto& attr : *op.mutable_attr()) attr.clear_description();
  if (op.has_deprecation()) op.mutable_deprecation()->clear_explanation();
  return op;
}

// The order of attrs, and of allowed values, means nothing.
std::string SignatureKey(const proto::OpDef& def) {
  proto::OpDef op = WithoutDocs(def);
  std::ranges::stable_sort(*op.mutable_attr(), {}, &AttrProto::name);
  for (AttrProto& attr : *op.mutable_attr()) {
    if (!attr.has_allowed_values()) continue;
    std::ranges::sort(*attr.mutable_allowed_values()->mutable_list()->mutable_type());
    std::ranges::sort(*attr.mutable_allowed_values()->mutable_list()->mutable_s());
  }
  return op.SerializeAsString();
}

// Holds the new signature of one op against its earlier ones.
class OpJudge {
 public:
  explicit OpJudge(const proto::OpDef& op) : op_(op) {}

  void Compare(const OpSet::Versions& history) {
    for (const auto& old : history) {
      CompareAttrs(*old);
      CompareInputs(*old);
      CompareOutputs(*old);
      CompareDefaults(*old);
    }
    WarnOfMovedInputs(*history.back());
    WarnOfProperties(*history.back());
  }

  void WarnIfInvalid() {
    for (const std::string& fault : FaultsOfOpDef(op_)) {
      Warn("invalid-signature", fault, "a runtime may refuse to register the op");
    }
  }

  std::vector<OpChange> breaking;
  std::vector<OpChange> warnings;

 private:
  void Break(const char* rule, std::string reason, std::string advice) {
    if (!broken_.emplace(rule, reason).second) return;
    breaking.push_back({op_.name(), rule, std::move(reason), std::move(advice)});
  }

  void Warn(const char* rule, std::string reason, std::string advice) {
    warnings.push_back({op_.name(), rule, std::move(reason), std::move(advice)});
  }

  void CompareAttrs(const proto::OpDef& old) {
    for (const AttrProto& before : old.attr()) {
      if (const AttrProto* after = FindAttrDef(op_, before.name())) {
        CompareAttr(before, *after);
      } else {
        Break("attr-removed", StrCat("attr '", before.name(), "' is gone"),
              "keep the attr, even if the kernel ignores it");
      }
    }
    for (const AttrProto& attr : op_.attr()) {
      if (attr.has_default_value() || FindAttrDef(old, attr.name()) != nullptr) continue;
      Break("attr-without-default", StrCat("the new attr '", attr.name(), "' has no default"),
            "give it a default with which the op behaves as before");
    }
  }

  void CompareAttr(const AttrProto& before, const AttrProto& after) {
    const std::string subject = StrCat("attr '", after.name(), "'");
    if (before.type() != after.type()) {
      Break("attr-type", StrCat(subject, " was ", before.type(), " and is ", after.type()),
            "keep its type, and add an attr of a new name, with a default");
      return;
    }
    if (after.has_allowed_values()) {
      const std::vector<std::string> kept = AllowedValues(after);
      std::vector<std::string> lost = AllowedValues(before);
      const std::set<std::string> is_kept(kept.begin(), kept.end());
      std::erase_if(lost, [&](const std::string& value) { return is_kept.contains(value); });
      if (!before.has_allowed_values() || !lost.empty()) {
        Break("fewer-values",
              lost.empty() ? StrCat(subject, " allowed any ", before.type(), ", and now only ",
                                    StrJoin(kept, ", "))
                           : StrCat(subject, " no longer allows ", StrJoin(lost, ", ")),
              "keep allowing the old values; a constraint may only be loosened");
      }
    }
    if (after.has_minimum() && (!before.has_minimum() || after.minimum() > before.minimum())) {
      Break("higher-minimum",
            StrCat(subject, " has the minimum ", after.minimum(), ", and had ",
                   before.has_minimum() ? StrCat(before.minimum()) : "none"),
            "keep the old minimum; a constraint may only be loosened");
    }
  }

  void CompareDefaults(const proto::OpDef& old) {
    for (const AttrProto& before : old.attr()) {
      const AttrProto* after = FindAttrDef(op_, before.name());
      if (!before.has_default_value() || after == nullptr || after->type() != before.type())
        continue;
      const std::string was = ValueText(before.default_value());
      const std::string advice =
          StrCat("keep the default ", was, ": graphs that omit the attr rely on it");
      if (!after->has_default_value()) {
        Break("default-removed", StrCat("attr '", before.name(), "' lost its default"), advice);
      } else if (!SameValue(before.default_value(), after->default_value())) {
        Break("default-changed",
              StrCat("the default of attr '", before.name(), "' was ", was, " and is ",
                     ValueText(after->default_value())),
              advice);
      }
    }
  }

  void CompareInputs(const proto::OpDef& old) {
    const std::vector<Slot> before = FlattenArgs(old.input_arg(), old, old);
    const std::vector<Slot> after = FlattenArgs(op_.input_arg(), op_, old);
    if (!std::ranges::equal(before, after, {}, &Slot::type, &Slot::type)) {
      Break("inputs-differ",
            StrCat("the inputs were ", SlotsText(before), " and are ", SlotsText(after)),
            StrCat("the defaults of new attrs must give the old inputs, so a new input must be a "
                   "list that is empty by default; or else ",
                   kNewOpAdvice));
      return;
    }
    for (size_t i = 0; i < after.size(); ++i) {
      if (before[i].is_ref || !after[i].is_ref) continue;
      Break("input-became-ref", StrCat("input '", after[i].name, "' became a ref"), kNewOpAdvice);
    }
  }

  void CompareOutputs(const proto::OpDef& old) {
    const std::vector<Slot> before = FlattenArgs(old.output_arg(), old, old);
    const std::vector<Slot> after = FlattenArgs(op_.output_arg(), op_, old);
    if (!std::ranges::equal(before, after, {}, &Slot::type, &Slot::type)) {
      Break("outputs-differ",
            StrCat("the outputs were ", SlotsText(before), " and are ", SlotsText(after)),
            StrCat("the defaults of new attrs must give the old outputs, so a new output must be a "
                   "list that is empty by default; or else ",
                   kNewOpAdvice));
      return;
    }
    for (size_t i = 0; i < after.size(); ++i) {
      if (before[i].name != after[i].name) {
        Break("output-renamed",
              StrCat("output '", before[i].name, "' is now called '", after[i].name, "'"),
              "keep the name: the bodies of functions refer to outputs by name");
      }
      if (before[i].is_ref && !after[i].is_ref) {
        Break("output-lost-ref", StrCat("output '", after[i].name, "' is no longer a ref"),
              kNewOpAdvice);
      }
    }
  }

  void WarnOfMovedInputs(const proto::OpDef& old) {
    const std::vector<Slot> before = FlattenArgs(old.input_arg(), old, old);
    const std::vector<Slot> after = FlattenArgs(op_.input_arg(), op_, old);
    if (!std::ranges::equal(before, after, {}, &Slot::type, &Slot::type)) return;
    std::set<std::string> old_names;
    for (const Slot& slot : before) old_names.insert(slot.name);
    std::map<std::string, int> new_counts;
    for (const Slot& slot : after) ++new_counts[slot.name];
    for (size_t i = 0; i < after.size(); ++i) {
      // Inputs that merge into one list may take the name of any of them.
      const std::string& name = after[i].name;
      if (name == before[i].name || new_counts[name] > 1 || !old_names.contains(name)) continue;
      Warn("inputs-reordered",
           StrCat("the inputs were ", SlotsText(before), " and are ", SlotsText(after)),
           "graphs give inputs by position, so old ones now feed the wrong ones; keep the order");
      return;
    }
  }

  void WarnOfProperties(const proto::OpDef& old) {
    if (old.is_stateful() != op_.is_stateful()) {
      Warn("statefulness", op_.is_stateful() ? "it became stateful" : "it is no longer stateful",
           "only stateless nodes are folded, merged and dropped, so results may change");
    }
    if (!old.is_commutative() && op_.is_commutative()) {
      Warn("commutativity", "it became commutative", "its inputs may now be swapped");
    }
    if (old.allows_uninitialized_input() && !op_.allows_uninitialized_input()) {
      Warn("uninitialized-input", "it no longer allows an uninitialised input",
           "graphs that initialise a variable with it now fail when they run");
    }
    const int version = op_.deprecation().version();
    if (op_.has_deprecation() &&
        (!old.has_deprecation() || version != old.deprecation().version())) {
      Warn("deprecation", StrCat("it is now deprecated from GraphDef version ", version),
           "TensorFlow refuses it in graphs of that version and later; choose one that no saved "
           "graph has");
    } else if (old.has_deprecation() && !op_.has_deprecation()) {
      Warn("deprecation", "it is no longer deprecated", "older runtimes refuse it in new graphs");
    }
  }

  const proto::OpDef& op_;
  std::set<std::pair<std::string, std::string>> broken_;  // The rules and reasons so far.
};

template <typename T>
void AppendAll(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

OpChanges CompareOps(const OpSet& before, const OpSet& after) {
  OpChanges changes;
  for (const auto& [name, versions] : before.by_name()) {
    if (after.Find(name) != nullptr) continue;
    if (after.is_complete) {
      changes.breaking.push_back({name, "op-removed", "the op is gone",
                                  "keep the op, and deprecate it if new graphs should avoid it"});
    } else {
      changes.missing.push_back(name);
    }
  }
  for (const auto& [name, versions] : after.by_name()) {
    const proto::OpDef& op = *versions.back();
    const auto history = before.by_name().find(name);
    const bool is_new = history == before.by_name().end();
    const bool is_same = !is_new && SignatureKey(*history->second.back()) == SignatureKey(op);
    OpJudge judge(op);
    if (!is_new) judge.Compare(history->second);
    if (!is_same) judge.WarnIfInvalid();
    AppendAll(changes.breaking, judge.breaking);
    AppendAll(changes.warnings, judge.warnings);
    if (!judge.breaking.empty()) continue;
    if (is_same) {
      ++changes.unchanged;
    } else {
      (is_new ? changes.added : changes.changed).push_back(name);
    }
  }
  std::ranges::stable_sort(changes.breaking, {}, &OpChange::op);
  return changes;
}

StatusOr<OpChanges> AppendToHistory(const OpSet& ops, const std::string& path) {
  OpSet history;
  if (access(path.c_str(), F_OK) == 0) {
    TF_ASSIGN_OR_RETURN(history, OpSet::ReadList(path));
  }
  const OpChanges changes = CompareOps(history, ops);
  if (!changes.breaking.empty() || (changes.added.empty() && changes.changed.empty()))
    return changes;
  for (const std::vector<std::string>* names : {&changes.added, &changes.changed}) {
    for (const std::string& name : *names) history.Add(WithoutDocs(*ops.Find(name)));
  }
  TF_RETURN_IF_ERROR(history.Write(path));
  return changes;
}

}  // namespace graphrun::compat
