#include "compat/signatures.h"

#include <algorithm>
#include <set>

#include "re2/re2.h"
#include "runtime/core/tensor_encoding.h"
#include "runtime/core/text_proto.h"
#include "runtime/graph/export_attr.h"
#include "runtime/registry/attr_proto.h"
#include "runtime/registry/op_def_proto.h"

namespace graphrun::compat {
namespace {

// A few bytes can stand for a huge tensor, so larger ones are compared as they are encoded.
constexpr int64_t kMaxExpandedElements = 1 << 16;
constexpr int64_t kMaxExpandedBytes = 1 << 20;

void ExpandTensor(proto::TensorProto* tensor) {
  const StatusOr<TensorShape> shape = ShapeFromProto(tensor->tensor_shape());
  if (!shape.ok() || shape->num_elements() > kMaxExpandedElements) return;
  // The last string stands for all that are left out.
  const int64_t omitted = shape->num_elements() - tensor->string_val_size();
  if (!tensor->string_val().empty() &&
      omitted * std::ssize(*tensor->string_val().rbegin()) > kMaxExpandedBytes) {
    return;
  }
  const StatusOr<Tensor> value = TensorFromProto(*tensor);
  proto::TensorProto expanded;
  if (value.ok() && TensorToProto(*value, &expanded).ok()) *tensor = expanded;
}

std::string CanonicalBytes(proto::AttrValue value) {
  if (value.value_case() == proto::AttrValue::VALUE_NOT_SET) value.mutable_list();
  if (value.has_tensor()) ExpandTensor(value.mutable_tensor());
  if (value.has_func()) {
    std::ranges::stable_sort(*value.mutable_func()->mutable_attr(), {}, &proto::AttrEntry::key);
  }
  return value.SerializeAsString();
}

// Tensors keep their dtype and shape, but their elements are not there to be loaded.
StatusOr<AttrValue> DecodeOutline(const proto::AttrValue& value) {
  return AttrValueFromProto(value, [](const proto::TensorProto& tensor) -> StatusOr<Constant> {
    TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(tensor.tensor_shape()));
    return Constant(static_cast<DataType>(tensor.dtype()), shape, Fingerprint(),
                    []() -> StatusOr<Tensor> { return errors::Internal("only an outline"); });
  });
}

// The attrs of a function reference may be placeholders.
bool HoldsFunctions(const proto::AttrValue& value, const AttrProto& attr) {
  return (attr.type() == "func" && value.has_func()) ||
         (attr.type() == "list(func)" &&
          value.list().func_size() >= std::max<int64_t>(attr.minimum(), 1));
}

void FindNameFaults(const proto::OpDef& op, std::vector<std::string>& faults) {
  static const LazyRE2 kOpName = {"_.*|[A-Z]\\w*(>[A-Z]\\w*)*"};
  if (!RE2::FullMatch(op.name(), *kOpName)) faults.emplace_back("its name is not CamelCase");
  std::set<std::string_view> names;
  const auto claim = [&](const auto& items) {
    for (const auto& item : items) {
      if (names.insert(item.name()).second) continue;
      faults.push_back(StrCat("the name '", item.name(), "' is used twice"));
    }
  };
  claim(op.attr());
  claim(op.input_arg());
  claim(op.output_arg());
  for (const AttrProto& attr : op.attr()) {
    if (!DataTypeFromString(attr.name())) continue;
    faults.push_back(StrCat("attr '", attr.name(), "' is named like a dtype"));
  }
}

void FindMinimumFaults(const proto::OpDef& op, std::vector<std::string>& faults) {
  for (const AttrProto& attr : op.attr()) {
    if (!attr.has_minimum() || attr.type() == "int" || attr.type().starts_with("list(")) continue;
    faults.push_back(StrCat("attr '", attr.name(), "' has a minimum, but is no int or list"));
  }
  for (const ArgProtos* args : {&op.input_arg(), &op.output_arg()}) {
    for (const ArgProto& arg : *args) {
      const AttrProto* length = FindAttrDef(op, arg.number_attr());
      if (length == nullptr || (length->has_minimum() && length->minimum() >= 0)) continue;
      faults.push_back(StrCat("the length '", length->name(), "' needs a minimum of 0 or more"));
    }
  }
}

}  // namespace

const AttrProto* FindAttrDef(const proto::OpDef& op, std::string_view name) {
  const auto found = std::ranges::find(op.attr(), name, &AttrProto::name);
  return found == op.attr().end() ? nullptr : &*found;
}

const proto::AttrValue* FindDefault(const proto::OpDef* op, std::string_view name) {
  const AttrProto* attr = op == nullptr ? nullptr : FindAttrDef(*op, name);
  return attr != nullptr && attr->has_default_value() ? &attr->default_value() : nullptr;
}

bool SameValue(const proto::AttrValue& a, const proto::AttrValue& b) {
  return CanonicalBytes(a) == CanonicalBytes(b);
}

Status ValidateValue(const proto::AttrValue& value, const AttrProto& attr) {
  if (value.has_placeholder() || HoldsFunctions(value, attr)) return OkStatus();
  proto::OpDef holder;
  *holder.add_attr() = attr;
  holder.mutable_attr(0)->clear_default_value();
  TF_ASSIGN_OR_RETURN(const OpDef decoded, OpDefFromProto(holder));
  TF_ASSIGN_OR_RETURN(const AttrValue outline, DecodeOutline(value));
  return decoded.attrs.front().Validate(outline);
}

std::vector<std::string> FaultsOfOpDef(const proto::OpDef& op) {
  std::vector<std::string> faults;
  FindNameFaults(op, faults);
  FindMinimumFaults(op, faults);
  if (const Status status = OpDefFromProto(op).status(); !status.ok()) {
    faults.push_back(status.error_message());
  }
  return faults;
}

std::string ValueText(const proto::AttrValue& value) {
  const StatusOr<AttrValue> outline = DecodeOutline(value);
  return outline.ok() && !value.has_tensor() ? outline->DebugString()
                                             : StrCat("{ ", TextOnOneLine(value), " }");
}

std::string ArgSpec(const ArgProto& arg) {
  std::string type = arg.type_attr() + arg.type_list_attr();
  if (type.empty()) type = DataTypeString(static_cast<DataType>(arg.type()));
  if (!arg.number_attr().empty()) type = StrCat(arg.number_attr(), " * ", type);
  return StrCat(arg.name(), ": ", arg.is_ref() ? StrCat("Ref(", type, ")") : type);
}

std::vector<std::string> AllowedValues(const AttrProto& attr) {
  std::vector<std::string> items;
  const proto::AttrValue::ListValue& list = attr.allowed_values().list();
  for (const int type : list.type()) items.push_back(DataTypeString(static_cast<DataType>(type)));
  for (const std::string& text : list.s()) items.push_back(AttrValue(text).DebugString());
  return items;
}

std::string AttrSpec(const AttrProto& attr) {
  std::string type = attr.type();
  if (attr.has_allowed_values()) {
    const std::string set = StrCat("{", StrJoin(AllowedValues(attr), ", "), "}");
    type = type.starts_with("list(") ? StrCat("list(", set, ")") : set;
  }
  return StrCat(attr.name(), ": ", type, attr.has_minimum() ? StrCat(" >= ", attr.minimum()) : "",
                attr.has_default_value() ? " = " + ValueText(attr.default_value()) : "");
}

}  // namespace graphrun::compat
