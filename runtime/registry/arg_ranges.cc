#include "runtime/registry/arg_ranges.h"

namespace graphrun {

std::optional<int64_t> ArgLength(const ArgDef& arg, const AttrMap& attrs) {
  const bool is_counted = !arg.number_attr.empty();
  if (!is_counted && arg.type_list_attr.empty()) return 1;
  const AttrValue* value = attrs.Find(is_counted ? arg.number_attr : arg.type_list_attr);
  if (value == nullptr) return std::nullopt;
  return value->Is(AttrKind::kInt, false) ? value->i() : static_cast<int64_t>(value->size());
}

ArgRanges OutputRanges(const NodeInfo& node) {
  ArgRanges ranges;
  int begin = 0;
  for (const ArgDef& arg : node.registration->def.outputs) {
    const int end = begin + static_cast<int>(*ArgLength(arg, node.attrs));
    ranges.try_emplace(arg.name, ArgRange{begin, end});
    begin = end;
  }
  return ranges;
}

}  // namespace graphrun
