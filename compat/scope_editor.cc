#include "compat/scope_editor.h"

#include <algorithm>

#include "runtime/graph/export_attr.h"
#include "runtime/graph/graph.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/names.h"

namespace graphrun::compat {

proto::AttrValue EncodedAttr(const AttrValue& value) {
  proto::AttrValue encoded;
  const Status status = AttrValueToProto(value, &encoded);
  if (!status.ok()) ThrowLogicError(status.error_message());
  return encoded;
}

ScopeEditor::ScopeEditor(NodeDefs& nodes, proto::FunctionDef* function,
                         const Signatures& signatures, Findings& changes)
    : nodes_(nodes),
      function_(function),
      scope_(nodes, function, signatures),
      changes_(changes),
      has_loops_(std::ranges::any_of(nodes, [](const proto::NodeDef& node) {
        return ControlFlowOf(node.op()) == ControlFlow::kEnter;
      })) {}

void ScopeEditor::Report(Severity severity, const char* kind, std::string message,
                         const proto::NodeDef& node) {
  changes_.Add(severity, kind, std::move(message), scope_.Label(node));
}

std::string ScopeEditor::ClaimName(const std::string& base) {
  std::string name = base;
  int& suffix = last_suffixes_[base];
  while (scope_.Has(name) || !new_names_.insert(name).second) name = StrCat(base, "_", ++suffix);
  return name;
}

void ScopeEditor::Finish() {
  if (respelled_.empty()) return;
  const auto respell = [this](std::string& input) {
    const auto found = respelled_.find(std::string(ParseTensorName(input).node));
    if (found != respelled_.end()) input = found->second;
  };
  for (proto::NodeDef& node : nodes_) std::ranges::for_each(*node.mutable_input(), respell);
  for (proto::FunctionDef::Result& result : *function_->mutable_ret())
    respell(*result.mutable_value());
}

proto::AttrValue Replacement::attr(std::string_view name, const AttrValue& fallback) const {
  const proto::AttrValue* value = FindAttrEntry(old_, name);
  return value != nullptr ? *value : EncodedAttr(fallback);
}

void Replacement::SetInputs(proto::NodeDef& node, const std::vector<std::string>& inputs) const {
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  for (int i = CountDataInputs(old_); i < old_.input_size(); ++i) node.add_input(old_.input(i));
}

std::string Replacement::Add(const std::string& op, const std::vector<std::string>& inputs,
                             const AttrProtos& attrs) {
  last_ = editor_.nodes().Add();
  last_->set_name(editor_.ClaimName(StrCat(old_.name(), "/", op)));
  last_->set_op(op);
  last_->set_device(old_.device());
  SetInputs(*last_, inputs);
  for (const auto& [name, value] : attrs) SetAttrEntry(*last_, name, value);
  return LastOutput(0);
}

std::string Replacement::LastOutput(int index) const {
  if (editor_.function_ == nullptr)
    return index == 0 ? last_->name() : StrCat(last_->name(), ":", index);
  const proto::OpDef* op = editor_.scope().SignatureOf(*last_);
  if (op == nullptr) ThrowLogicError(StrCat("a replacement uses the unknown op ", last_->op()));
  return StrCat(last_->name(), ":", op->output_arg(index).name(), ":0");
}

std::string Replacement::Source(const std::string& op, const AttrProtos& attrs) {
  if (!editor_.has_loops_) return Add(op, {}, attrs);
  // Waiting for the input's own node would make that run even where the input is fed.
  if (anchor_.empty()) {
    Op("Identity", {anchor_input_.first}, anchor_input_.second);
    anchor_ = "^" + last_->name();
  }
  return Add(op, {anchor_}, attrs);
}

std::string Replacement::Const(const Tensor& value) {
  return Source("Const", {{"dtype", EncodedAttr(value.dtype())}, {"value", EncodedAttr(value)}});
}

void Replacement::Become(const std::string& op, const std::vector<std::string>& inputs,
                         const std::set<std::string>& dropped_attrs, const AttrProtos& attrs) {
  node_.set_op(op);
  SetInputs(node_, inputs);
  EraseAttrEntry(node_, kOutputShapesAttr);
  EraseNodeAttrs(node_, dropped_attrs);
  for (const auto& [name, value] : attrs) SetAttrEntry(node_, name, value);
}

void Replacement::Forward(const std::vector<std::pair<std::string, std::string>>& outputs,
                          const proto::AttrValue& type) {
  std::vector<std::string> tensors;
  proto::AttrValue types;
  for (const auto& [name, tensor] : outputs) {
    if (editor_.function_ != nullptr) {
      // A list of dtypes cannot hold a placeholder, and a body's nodes cannot be fetched.
      editor_.respelled_[StrCat(old_.name(), ":", name)] = tensor;
      if (!tensors.empty()) continue;
    }
    tensors.push_back(tensor);
    types.mutable_list()->add_type(type.type());
  }
  std::set<std::string> declared;
  for (const proto::AttrEntry& entry : old_.attr()) {
    if (!entry.key().starts_with('_')) declared.insert(entry.key());
  }
  const bool is_single = tensors.size() == 1;
  Become(is_single ? "Identity" : "IdentityN", tensors, declared,
         {{"T", is_single ? type : types}});
}

}  // namespace graphrun::compat
