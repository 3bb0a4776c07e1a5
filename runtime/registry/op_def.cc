#include "runtime/registry/op_def.h"

#include <algorithm>

namespace graphrun {
namespace {

template <typename T>
Status CheckAllowed(absl::Span<const T> values, absl::Span<const T> allowed) {
  if (allowed.empty()) return OkStatus();
  for (const T& value : values) {
    if (std::find(allowed.begin(), allowed.end(), value) != allowed.end()) continue;
    return errors::InvalidArgument(AttrValue(value), " is not one of ",
                                   AttrValue(std::vector<T>(allowed.begin(), allowed.end())));
  }
  return OkStatus();
}

}  // namespace

Status AttrDef::Validate(const AttrValue& value) const {
  if (!value.Is(kind, is_list)) {
    return errors::InvalidArgument("expected ", AttrTypeString(kind, is_list), ", found ",
                                   value.TypeString());
  }
  if (minimum && is_list && static_cast<int64_t>(value.size()) < *minimum) {
    return errors::InvalidArgument("expected at least ", *minimum, " values, found ", value.size());
  }
  if (minimum && !is_list && value.i() < *minimum) {
    return errors::InvalidArgument("expected at least ", *minimum, ", found ", value.i());
  }
  if (kind == AttrKind::kString) return CheckAllowed(value.strings(), allowed_values.strings());
  if (kind != AttrKind::kType) return OkStatus();
  for (const DataType dtype : value.types()) {
    if (!DataTypeIsValid(dtype)) return errors::InvalidArgument("a tensor cannot hold ", dtype);
  }
  return CheckAllowed(value.types(), allowed_values.types());
}

const AttrDef* OpDef::FindAttr(std::string_view attr_name) const {
  const auto found = std::find_if(attrs.begin(), attrs.end(), [attr_name](const AttrDef& attr) {
    return attr.name == attr_name;
  });
  return found == attrs.end() ? nullptr : &*found;
}

std::optional<int64_t> ArgLength(const ArgDef& arg, const AttrMap& attrs) {
  const bool is_counted = !arg.number_attr.empty();
  if (!is_counted && arg.type_list_attr.empty()) return 1;
  const AttrValue* value = attrs.Find(is_counted ? arg.number_attr : arg.type_list_attr);
  if (value == nullptr) return std::nullopt;
  return value->Is(AttrKind::kInt, false) ? value->i() : static_cast<int64_t>(value->size());
}

}  // namespace graphrun
