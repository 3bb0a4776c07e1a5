#include "runtime/registry/op_def_proto.h"

#include "absl/algorithm/container.h"
#include "graphrun/proto/op_def.pb.h"
#include "runtime/registry/attr_proto.h"

namespace graphrun {
namespace {

// Attrs and their allowed values are searched one by one, for each argument and each node.
constexpr int kMaxSearchedItems = 1024;

Status SetType(std::string_view type, AttrDef* attr) {
  for (const AttrKind kind :
       {AttrKind::kString, AttrKind::kInt, AttrKind::kFloat, AttrKind::kBool, AttrKind::kType,
        AttrKind::kShape, AttrKind::kTensor, AttrKind::kFunc}) {
    for (const bool is_list : {false, true}) {
      if (AttrTypeString(kind, is_list) != type) continue;
      attr->kind = kind;
      attr->is_list = is_list;
      return OkStatus();
    }
  }
  return errors::InvalidArgument("'", type, "' is not a type of attr");
}

StatusOr<AttrDef> AttrFromProto(const proto::OpDef::AttrDef& def) {
  AttrDef attr{.name = def.name(), .description = def.description()};
  TF_RETURN_IF_ERROR(SetType(def.type(), &attr));
  if (def.has_minimum() && (attr.is_list || attr.kind == AttrKind::kInt)) {
    attr.minimum = def.minimum();
  }
  TF_ASSIGN_OR_RETURN(attr.allowed_values,
                      AttrValueFromProto(def.allowed_values(), ConstantFromProto));
  if (!attr.allowed_values.Is(attr.kind, /*is_list=*/true)) {
    return errors::InvalidArgument("its allowed values are ", attr.allowed_values.TypeString());
  }
  if (std::ssize(attr.allowed_values) > kMaxSearchedItems) {
    return errors::InvalidArgument("expected at most ", kMaxSearchedItems,
                                   " allowed values, found ", attr.allowed_values.size());
  }
  if (def.has_default_value()) {
    TF_ASSIGN_OR_RETURN(attr.default_value,
                        AttrValueFromProto(def.default_value(), ConstantFromProto));
    TF_RETURN_IF_ERROR(errors::WithContext(attr.Validate(*attr.default_value), "the default"));
  }
  return attr;
}

// An empty `name` passes.
Status CheckAttr(const OpDef& op, const std::string& name, AttrKind kind, bool is_list) {
  const AttrDef* attr = op.FindAttr(name);
  if (name.empty() || (attr != nullptr && attr->kind == kind && attr->is_list == is_list)) {
    return OkStatus();
  }
  return errors::InvalidArgument("'", name, "' is not an attr of type ",
                                 AttrTypeString(kind, is_list));
}

StatusOr<ArgDef> ArgFromProto(const proto::OpDef::ArgDef& def, OpDef* op) {
  ArgDef arg{def.name(),        static_cast<DataType>(def.type()),
             def.type_attr(),   def.type_list_attr(),
             def.number_attr(), def.is_ref(),
             def.description()};
  const bool sources[] = {DataTypeIsValid(arg.type), !arg.type_attr.empty(),
                          !arg.type_list_attr.empty()};
  if (absl::c_count(sources, true) != 1 || (sources[2] && !arg.number_attr.empty())) {
    return errors::InvalidArgument("it needs exactly one valid type");
  }
  TF_RETURN_IF_ERROR(CheckAttr(*op, arg.type_attr, AttrKind::kType, false));
  TF_RETURN_IF_ERROR(CheckAttr(*op, arg.type_list_attr, AttrKind::kType, true));
  TF_RETURN_IF_ERROR(CheckAttr(*op, arg.number_attr, AttrKind::kInt, false));
  for (AttrDef& attr : op->attrs) {
    if (arg.number_attr.empty() || attr.name != arg.number_attr) continue;
    attr.minimum = std::max<int64_t>(attr.minimum.value_or(0), 0);
    if (attr.default_value) TF_RETURN_IF_ERROR(attr.Validate(*attr.default_value));
  }
  return arg;
}

Status AddArgs(const google::protobuf::RepeatedPtrField<proto::OpDef::ArgDef>& defs,
               std::vector<ArgDef> OpDef::*args, OpDef* op) {
  for (const proto::OpDef::ArgDef& def : defs) {
    StatusOr<ArgDef> arg = ArgFromProto(def, op);
    TF_RETURN_IF_ERROR(errors::WithContext(arg.status(), "argument '", def.name(), "'"));
    (op->*args).push_back(*std::move(arg));
  }
  return OkStatus();
}

}  // namespace

StatusOr<OpDef> OpDefFromProto(const proto::OpDef& def) {
  OpDef op{.name = def.name(),
           .summary = def.summary(),
           .description = def.description(),
           .is_stateful = def.is_stateful(),
           .is_commutative = def.is_commutative(),
           .is_aggregate = def.is_aggregate(),
           .allows_uninitialized_input = def.allows_uninitialized_input()};
  if (def.has_deprecation()) {
    op.deprecation = OpDeprecation{def.deprecation().version(), def.deprecation().explanation()};
  }
  if (def.attr_size() > kMaxSearchedItems) {
    return errors::InvalidArgument("expected at most ", kMaxSearchedItems, " attrs, found ",
                                   def.attr_size());
  }
  for (const proto::OpDef::AttrDef& attr_def : def.attr()) {
    if (op.FindAttr(attr_def.name()) != nullptr) {
      return errors::InvalidArgument("two attrs are named '", attr_def.name(), "'");
    }
    StatusOr<AttrDef> attr = AttrFromProto(attr_def);
    TF_RETURN_IF_ERROR(errors::WithContext(attr.status(), "attr '", attr_def.name(), "'"));
    op.attrs.push_back(*std::move(attr));
  }
  TF_RETURN_IF_ERROR(AddArgs(def.input_arg(), &OpDef::inputs, &op));
  TF_RETURN_IF_ERROR(AddArgs(def.output_arg(), &OpDef::outputs, &op));
  return op;
}

}  // namespace graphrun
