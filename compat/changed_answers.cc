#include "compat/changed_answers.h"

#include "runtime/registry/attr_proto.h"
#include "runtime/releases/old_answers.h"

namespace graphrun::compat {

std::vector<std::string> ChangedAnswers(const proto::NodeDef& node, int producer) {
  std::vector<std::string> notes;
  if (!HasOldAnswers(node.op())) return notes;
  AttrMap attrs;
  for (const proto::AttrEntry& entry : node.attr()) {
    // One that a function's caller fills in is not known here.
    StatusOr<AttrValue> value = AttrValueFromProto(entry.value(), ConstantFromProto);
    if (value.ok()) attrs.Set(entry.key(), *std::move(value));
  }
  for (const OldAnswer* old : OldAnswersOf(node.op(), attrs, ReleasesOfProducer(producer))) {
    notes.push_back(StrCat(node.op(), " ", old->description, " in TensorFlow ",
                           old->releases.DebugString(),
                           ", which may have written this graph; --as-of gives that answer"));
  }
  return notes;
}

}  // namespace graphrun::compat
