#include "runtime/graph/import_old_forms.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "runtime/graph/attr_entries.h"

namespace graphrun {
namespace {

// The input that was added is the last.
struct OldForm {
  std::string_view op;
  int inputs;
  const char* added_input;
  std::string_view first_input_type;  // An attr. Empty for a variant.
};

constexpr OldForm kOldForms[] = {
    {"EmptyTensorList", 1, "max_num_elements", "shape_type"},
    {"MutableDenseHashTableV2", 1, "deleted_key", "key_dtype"},
    {"TensorListGetItem", 2, "element_shape"},
    {"TensorListPopBack", 1, "element_shape"},
    {"TensorListStack", 1, "element_shape"},
};

int64_t CountDataInputs(const proto::NodeDef& node) {
  const auto is_control = [](const std::string& input) { return input.starts_with('^'); };
  return std::ranges::find_if(node.input(), is_control) - node.input().begin();
}

const OldForm* FindOldForm(const proto::NodeDef& node) {
  const OldForm* form = std::ranges::find(kOldForms, node.op(), &OldForm::op);
  if (form == std::end(kOldForms)) return nullptr;
  return CountDataInputs(node) == form->inputs ? form : nullptr;
}

proto::AttrValue& NewAttr(proto::NodeDef& node, const char* name) {
  proto::AttrEntry* entry = node.add_attr();
  entry->set_key(name);
  return *entry->mutable_value();
}

proto::NodeDef NewNode(const std::string& name, const char* op, const std::string& input) {
  proto::NodeDef node;
  node.set_name(name);
  node.set_op(op);
  node.add_input(input);
  return node;
}

// For a list op, this stands for "unknown" or "no limit".
proto::TensorProto MinusOne() {
  proto::TensorProto value;
  value.set_dtype(proto::DT_INT32);
  value.add_int_val(-1);
  return value;
}

// What turns a table's empty key into another that its user is unlikely to need.
proto::TensorProto KeySalt(proto::DataType dtype) {
  proto::TensorProto value;
  value.set_dtype(dtype);
  if (dtype == proto::DT_STRING) {
    value.add_string_val("\xff deleted \xff");
  } else if (dtype == proto::DT_INT64) {
    value.add_int64_val(0x6A09E667F3BCC908);
  } else {
    value.add_int_val(0x6A09E667);
  }
  return value;
}

bool LacksArgumentTypes(const proto::NodeDef& node) {
  return node.op() == "_FusedConv2D" && FindAttrEntry(node, "TArgs") == nullptr;
}

// The arguments used to have the dtype of the input.
proto::NodeDef WithArgumentTypes(proto::NodeDef node) {
  const int64_t count =
      std::min<int64_t>(AttrEntryOrEmpty(node, "num_args").i(), node.input_size());
  const proto::DataType dtype = AttrEntryOrEmpty(node, "T").type();
  auto* const types = NewAttr(node, "TArgs").mutable_list();
  for (int64_t i = 0; i < count; ++i) types->add_type(dtype);
  return node;
}

bool HasPlainWindows(const proto::NodeDef& node) {
  return node.op() == "WindowDataset" && CountDataInputs(node) == 2;
}

bool LacksDropRemainder(const proto::NodeDef& node) {
  return HasPlainWindows(node) ||
         (node.op() == "MapAndBatchDataset" &&
          CountDataInputs(node) == 3 + AttrEntryOrEmpty(node, "Targuments").list().type_size());
}

// The remainder used to be kept, and a window to start behind the last and to have no gaps.
std::vector<proto::NodeDef> WithDropRemainder(proto::NodeDef node, bool is_in_function) {
  const std::string anchor = node.name() + "/anchor";
  std::vector<proto::NodeDef> nodes = {NewNode(anchor, "Identity", node.input(0))};
  NewAttr(nodes[0], "T").set_type(proto::DT_VARIANT);
  const auto add_constant = [&](const char* name, proto::DataType dtype) {
    proto::NodeDef& constant =
        nodes.emplace_back(NewNode(node.name() + name, "Const", "^" + anchor));
    node.add_input(constant.name() + (is_in_function ? ":output:0" : ""));
    NewAttr(constant, "dtype").set_type(dtype);
    proto::TensorProto* const value = NewAttr(constant, "value").mutable_tensor();
    value->set_dtype(dtype);
    return value;
  };
  const int64_t data_inputs = CountDataInputs(node);
  const int all_inputs = node.input_size();
  if (HasPlainWindows(node)) {
    node.add_input(std::string(node.input(1)));
    add_constant("/stride", proto::DT_INT64)->add_int64_val(1);
  }
  add_constant("/drop_remainder", proto::DT_BOOL)->add_bool_val(false);
  auto& inputs = *node.mutable_input();
  std::rotate(inputs.begin() + data_inputs, inputs.begin() + all_inputs, inputs.end());
  nodes.push_back(std::move(node));
  return nodes;
}

}  // namespace

bool HasOldForm(const proto::NodeDef& node) {
  return FindOldForm(node) != nullptr || LacksArgumentTypes(node) || LacksDropRemainder(node);
}

std::vector<proto::NodeDef> InCurrentForm(const proto::NodeDef& node, bool is_in_function) {
  if (LacksArgumentTypes(node)) return {WithArgumentTypes(node)};
  if (LacksDropRemainder(node)) return WithDropRemainder(node, is_in_function);
  const OldForm& form = *FindOldForm(node);
  const std::string name = node.name() + "/" + form.added_input;
  const bool is_table = node.op() == "MutableDenseHashTableV2";
  proto::AttrValue type;
  type.set_type(proto::DT_VARIANT);
  for (const proto::AttrEntry& attr : node.attr()) {
    if (attr.key() == form.first_input_type) type = attr.value();
  }

  // A constant is within a loop only if it waits for a node that is.
  std::vector<proto::NodeDef> nodes = {NewNode(name + "/anchor", "Identity", node.input(0)),
                                       NewNode(name + "/value", "Const", "^" + name + "/anchor")};
  const proto::TensorProto value = is_table ? KeySalt(type.type()) : MinusOne();
  NewAttr(nodes[0], "T") = type;
  NewAttr(nodes[1], "dtype").set_type(value.dtype());
  *NewAttr(nodes[1], "value").mutable_tensor() = value;
  std::string added = nodes[1].name() + (is_in_function ? ":output:0" : "");

  if (is_table) {
    const char* op = value.dtype() == proto::DT_STRING ? "Add" : "BitwiseXor";
    proto::NodeDef& salted = nodes.emplace_back(NewNode(name + "/salted", op, node.input(0)));
    salted.add_input(added);
    NewAttr(salted, "T") = type;
    added = salted.name() + (is_in_function ? ":z:0" : "");
  }

  proto::NodeDef& current = nodes.emplace_back(node);
  current.add_input(added);
  auto& inputs = *current.mutable_input();
  std::rotate(inputs.begin() + form.inputs, inputs.end() - 1, inputs.end());
  return nodes;
}

}  // namespace graphrun
