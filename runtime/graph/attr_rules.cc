#include "runtime/graph/attr_rules.h"

#include <algorithm>

#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/registry/attr_proto.h"

namespace graphrun {

bool IsBlank(const AttrValue& value) {
  if (value.is_list()) return value.size() == 0;
  const auto is = [&value](AttrKind kind) { return value.Is(kind, /*is_list=*/false); };
  if (is(AttrKind::kString)) return value.s().empty();
  if (is(AttrKind::kFloat)) return value.f() == 0;
  if (is(AttrKind::kType)) return value.type() == DT_INVALID;
  if (is(AttrKind::kShape)) return value.shape().dims() <= 0;
  if (is(AttrKind::kTensor)) return value.tensor().shape().num_elements() == 0;
  if (is(AttrKind::kFunc)) return value.func().name.empty();
  return value.i() == 0;
}

bool IsBlank(const proto::AttrValue& value) {
  const StatusOr<AttrValue> decoded = AttrValueFromProto(value, ConstantFromProto);
  return decoded.ok() && IsBlank(*decoded);
}

std::string RefusedAttrsOf(const Node& node) {
  std::string list;
  if (!node.is_known()) return list;
  const OpDef& op = node.info()->registration->def;
  for (const auto& [name, value] : node.attrs()) {
    if (name.starts_with('_') || op.FindAttr(name) != nullptr || IsBlank(value)) continue;
    StrAppend(&list, list.empty() ? "" : ", ", name, "=", value.DebugString());
  }
  return list;
}

AttrRules::AttrRules(const GraphFile& file, bool ignores_unknown)
    : ignores_unknown_(ignores_unknown) {
  if (file.meta_graph() == nullptr) return;
  for (const proto::OpDef& op : file.meta_graph()->meta_info_def().stripped_op_list().op()) {
    producers_ops_[op.name()] = &op;
  }
}

const proto::AttrValue* AttrRules::ProducersDefault(std::string_view op,
                                                    std::string_view attr) const {
  const auto found = producers_ops_.find(op);
  if (found == producers_ops_.end()) return nullptr;
  for (const proto::OpDef::AttrDef& def : found->second->attr()) {
    if (def.name() == attr && def.has_default_value()) return &def.default_value();
  }
  return nullptr;
}

bool AttrRules::IsHarmless(std::string_view op, std::string_view attr,
                           const proto::AttrValue& value) const {
  const proto::AttrValue* standard = ProducersDefault(op, attr);
  return IsBlank(value) ||
         (standard != nullptr && standard->SerializeAsString() == value.SerializeAsString());
}

AttrRules::Changes AttrRules::ChangesFor(const proto::NodeDef& node, const OpDef& op) const {
  Changes changes;
  if (producers_ops_.empty() && !ignores_unknown_) return changes;
  for (const proto::AttrEntry& attr : node.attr()) {
    const std::string& name = attr.key();
    if (name.starts_with('_') || op.FindAttr(name) != nullptr || IsBlank(attr.value())) continue;
    if (ignores_unknown_ || IsHarmless(op.name, name, attr.value()))
      changes.dropped.push_back(name);
  }
  for (const AttrDef& attr : op.attrs) {
    if (std::ranges::count(node.attr(), attr.name, &proto::AttrEntry::key) > 0) continue;
    const proto::AttrValue* standard = ProducersDefault(op.name, attr.name);
    if (standard == nullptr) continue;
    const StatusOr<AttrValue> meant = AttrValueFromProto(*standard, ConstantFromProto);
    if (!meant.ok()) continue;
    if (attr.default_value && attr.default_value->fingerprint() == meant->fingerprint()) continue;
    changes.added.emplace_back(attr.name, *meant);
  }
  return changes;
}

}  // namespace graphrun
