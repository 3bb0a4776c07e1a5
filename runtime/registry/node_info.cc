#include "runtime/registry/node_info.h"

#include <algorithm>

#include "runtime/registry/list_limit.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

// Keeps a few bytes of attr from demanding gigabytes of bookkeeping.
constexpr int64_t kMaxTensors = 4 * kMaxListLength;

StatusOr<ArgRange> FindRange(const NodeInfo& node, std::vector<ArgDef> OpDef::*args,
                             std::string_view name) {
  if (node.registration != nullptr) {
    int begin = 0;
    for (const ArgDef& arg : node.registration->def.*args) {
      const int end = begin + static_cast<int>(*ArgLength(arg, node.attrs));
      if (arg.name == name) return ArgRange{begin, end};
      begin = end;
    }
  }
  return errors::InvalidArgument("op ", node.op, " has no ",
                                 args == &OpDef::inputs ? "input" : "output", " '", name, "'");
}

Status ExpandArgs(const std::vector<ArgDef>& args, const AttrMap& attrs, DataTypeVector* types) {
  types->reserve(args.size());
  for (const ArgDef& arg : args) {
    const int64_t length = *ArgLength(arg, attrs);
    if (length > kMaxListLength) {
      return errors::InvalidArgument("'", arg.name, "' has ", length, " tensors; the limit is ",
                                     kMaxListLength);
    }
    if (const int64_t total = std::ssize(*types) + length; total > kMaxTensors) {
      return errors::InvalidArgument("with '", arg.name, "' the arguments have ", total,
                                     " tensors; the limit is ", kMaxTensors);
    }
    for (int64_t i = 0; i < length; ++i) {
      DataType dtype = arg.type;
      if (!arg.type_attr.empty()) dtype = attrs.at(arg.type_attr).type();
      if (!arg.type_list_attr.empty()) dtype = attrs.at(arg.type_list_attr).types()[i];
      types->push_back(arg.is_ref ? MakeRefType(dtype) : dtype);
    }
  }
  return OkStatus();
}

Status Complete(NodeInfo* node) {
  const OpDef& def = node->registration->def;
  for (const AttrDef& attr : def.attrs) {
    if (const AttrValue* value = node->attrs.Find(attr.name)) {
      TF_RETURN_IF_ERROR(errors::WithContext(attr.Validate(*value), "attr '", attr.name, "'"));
    } else if (attr.default_value) {
      node->attrs.Set(attr.name, *attr.default_value);
    } else {
      return errors::InvalidArgument("attr '", attr.name, "' is missing and has no default");
    }
  }
  TF_RETURN_IF_ERROR(ExpandArgs(def.inputs, node->attrs, &node->input_types));
  return ExpandArgs(def.outputs, node->attrs, &node->output_types);
}

// The type that an input of any type is given.
DataType ArbitraryType(const AttrDef& attr) {
  if (attr.default_value && attr.default_value->size() > 0) return attr.default_value->type();
  return attr.allowed_values.size() > 0 ? attr.allowed_values.type() : DT_FLOAT;
}

void InferArgAttrs(const OpDef& def, const ArgDef& arg, DataTypeSlice types, AttrMap* attrs) {
  if (!arg.number_attr.empty()) attrs->Set(arg.number_attr, static_cast<int64_t>(types.size()));
  const std::string& name = arg.type_attr.empty() ? arg.type_list_attr : arg.type_attr;
  if (name.empty() || attrs->Find(name) != nullptr) return;
  DataTypeVector values;
  for (const DataType dtype : types) {
    values.push_back(dtype == DT_INVALID ? ArbitraryType(*def.FindAttr(name)) : BaseType(dtype));
  }
  if (arg.type_attr.empty()) {
    attrs->Set(name, std::move(values));
  } else if (!values.empty()) {
    attrs->Set(name, values.front());
  }
}

Status InferAttrs(const OpDef& def, DataTypeSlice types, AttrMap* attrs) {
  auto unclaimed = static_cast<int64_t>(types.size());
  for (const ArgDef& arg : def.inputs) {
    // The attrs have yet to be validated.
    unclaimed -= std::clamp<int64_t>(ArgLength(arg, *attrs).value_or(0), 0, kMaxTensors);
  }
  DataTypeSlice rest = types;
  bool fits = true;
  for (const ArgDef& arg : def.inputs) {
    const int64_t length = ArgLength(arg, *attrs).value_or(unclaimed);
    fits = length >= 0 && length <= static_cast<int64_t>(rest.size());
    if (!fits) break;
    InferArgAttrs(def, arg, rest.first(length), attrs);
    rest.remove_prefix(length);
  }
  if (fits && rest.empty()) return OkStatus();
  return errors::InvalidArgument("op ", def.name, " cannot take ", types.size(), " inputs");
}

}  // namespace

StatusOr<ArgRange> NodeInfo::InputRange(std::string_view arg_name) const {
  return FindRange(*this, &OpDef::inputs, arg_name);
}

StatusOr<ArgRange> NodeInfo::OutputRange(std::string_view arg_name) const {
  return FindRange(*this, &OpDef::outputs, arg_name);
}

std::string NodeInfo::DebugString() const {
  const bool is_internal = registration != nullptr && registration->is_internal;
  const AttrValue* origin = is_internal ? attrs.Find(kOriginAttr) : nullptr;
  return StrCat("node '", name, "' (", origin != nullptr ? origin->s() : op, ")");
}

StatusOr<NodeInfoPtr> MakeNodeInfo(std::string name, const RegisteredOp& op, AttrMap attrs) {
  auto node = std::make_shared<NodeInfo>();
  node->name = std::move(name);
  node->op = op.def.name;
  node->registration = &op;
  node->attrs = std::move(attrs);
  TF_RETURN_IF_ERROR(errors::WithContext(Complete(node.get()), *node));
  return node;
}

StatusOr<NodeInfoPtr> MakeNodeInfoForInputs(std::string name, std::string_view op, AttrMap attrs,
                                            DataTypeSlice input_types) {
  TF_ASSIGN_OR_RETURN(const RegisteredOp* registration, FindOp(op));
  if (registration == nullptr) return errors::Unimplemented("op ", op, " is not registered");
  TF_RETURN_IF_ERROR(InferAttrs(registration->def, input_types, &attrs));
  TF_ASSIGN_OR_RETURN(NodeInfoPtr node,
                      MakeNodeInfo(std::move(name), *registration, std::move(attrs)));
  for (size_t i = 0; i < input_types.size(); ++i) {
    const DataType wanted = node->input_types[i];
    if (input_types[i] == DT_INVALID || BaseType(input_types[i]) == BaseType(wanted)) continue;
    return errors::InvalidArgument(*node, ": input ", i, " must be ", wanted, ", found ",
                                   input_types[i]);
  }
  return node;
}

}  // namespace graphrun
