#include "runtime/graph/function_library.h"

#include <algorithm>

#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/attr_entries.h"
#include "runtime/graph/export_attr.h"
#include "runtime/graph/import_function.h"
#include "runtime/graph/step_names.h"
#include "runtime/registry/op_def_proto.h"

namespace graphrun {
namespace {

Status NoSuchFunction(std::string_view name) {
  return errors::NotFound("the graph's library has no function '", name, "'");
}

template <typename Def>
Status EncodeAttrInto(Def& def, const AttrMap::Entry& attr) {
  proto::AttrValue value;
  TF_RETURN_IF_ERROR(AttrValueToProto(attr.second, &value));
  SetAttrEntry(def, attr.first, std::move(value));
  return OkStatus();
}

Status ApplyAttrRules(const AttrRules& rules, proto::NodeDef* node) {
  const RegisteredOp* op = FindOp(node->op()).value_or(nullptr);
  if (op == nullptr || op->is_internal) return OkStatus();
  const AttrRules::Changes changes = rules.ChangesFor(*node, op->def);
  for (const std::string& name : changes.dropped) EraseAttrEntry(*node, name);
  for (const AttrMap::Entry& attr : changes.added) {
    TF_RETURN_IF_ERROR(EncodeAttrInto(*node, attr));
  }
  return OkStatus();
}

}  // namespace

FunctionLibrary::FunctionLibrary(GraphFile file, bool ignores_unknown_attrs,
                                 std::function<Status(Graph*)> rewrite)
    : file_(std::move(file)),
      attr_rules_(file_, ignores_unknown_attrs),
      rewrite_(std::move(rewrite)) {
  for (const proto::FunctionDef& def : file_.outline().library().function()) {
    entries_.try_emplace(def.signature().name(), Entry{&def});
  }
  for (const proto::GradientDef& gradient : file_.outline().library().gradient()) {
    gradients_.try_emplace(gradient.function_name(), gradient.gradient_func());
  }
}

Status FunctionLibrary::CopyDefinitions(proto::FunctionDefLibrary* out) const {
  *out = file_.def().library();
  absl::flat_hash_map<std::string_view, const SavedGradient*> described;
  for (const auto& [type, gradient] : saved_gradients()) described[gradient.function] = &gradient;
  for (proto::FunctionDef& function : *out->mutable_function()) {
    for (proto::NodeDef& node : *function.mutable_node_def()) {
      TF_RETURN_IF_ERROR(ApplyAttrRules(attr_rules_, &node));
    }
    const auto found = described.find(function.signature().name());
    if (found == described.end()) continue;
    for (const AttrMap::Entry& attr : found->second->Description()) {
      TF_RETURN_IF_ERROR(EncodeAttrInto(function, attr));
    }
  }
  return OkStatus();
}

StatusOr<const RegisteredOp*> FunctionLibrary::Signature(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  if (entry.signature == nullptr) {
    StatusOr<OpDef> def = OpDefFromProto(entry.def->signature());
    TF_RETURN_IF_ERROR(errors::WithContext(def.status(), "function '", name, "'"));
    entry.signature = std::make_unique<RegisteredOp>(RegisteredOp{*std::move(def)});
  }
  return entry.signature.get();
}

StatusOr<std::shared_ptr<const CallGraph>> FunctionLibrary::Instantiate(
    const NameAttrList& function) const {
  const std::lock_guard lock(mutex_);
  TF_ASSIGN_OR_RETURN(const RegisteredOp* signature, Signature(function.name));
  if (signature == nullptr) return NoSuchFunction(function.name);
  Entry& entry = entries_.find(function.name)->second;
  const Fingerprint key = function.attrs.fingerprint();
  if (!entry.bodies.contains(key)) {
    StatusOr<CallGraph> imported =
        Rewritten(ImportFunction(*entry.def, *signature, function.attrs, *this));
    if (imported.ok()) {
      entry.bodies.try_emplace(key, std::make_unique<const CallGraph>(*std::move(imported)));
    } else {
      entry.bodies.try_emplace(key, imported.status());
    }
  }
  const StatusOr<std::unique_ptr<const CallGraph>>& body = entry.bodies.at(key);
  TF_RETURN_IF_ERROR(errors::WithContext(body.status(), "function '", function.name, "'"));
  return std::shared_ptr<const CallGraph>(shared_from_this(), body->get());
}

std::string FunctionLibrary::GradientOf(std::string_view name) const {
  const auto found = gradients_.find(name);
  return found == gradients_.end() ? "" : std::string(found->second);
}

const SavedGradients& FunctionLibrary::saved_gradients() const {
  const std::lock_guard lock(mutex_);
  if (!saved_gradients_) saved_gradients_ = ReadSavedGradients(file_);
  return *saved_gradients_;
}

StatusOr<CallGraph> FunctionLibrary::InstantiateKeeping(
    const NameAttrList& function, const std::vector<std::string>& nodes) const {
  const std::lock_guard lock(mutex_);
  TF_ASSIGN_OR_RETURN(const RegisteredOp* signature, Signature(function.name));
  if (signature == nullptr) return NoSuchFunction(function.name);
  const proto::FunctionDef& def = *entries_.find(function.name)->second.def;
  return Rewritten(ImportFunction(def, *signature, function.attrs, *this, nodes));
}

StatusOr<CallGraph> FunctionLibrary::Rewritten(StatusOr<CallGraph> body) const {
  if (body.ok() && rewrite_ != nullptr) TF_RETURN_IF_ERROR(rewrite_(&body->graph));
  return body;
}

StatusOr<std::shared_ptr<const CallGraph>> BodyOf(const NameAttrList& function,
                                                  const FunctionLibrary* library) {
  if (function.body != nullptr) return function.body;
  if (library == nullptr) return NoSuchFunction(function.name);
  return library->Instantiate(function);
}

bool IsFullyKnown(const NameAttrList& function, const FunctionLibrary* library) {
  const auto body = BodyOf(function, library).value_or(nullptr);
  if (body == nullptr) return false;
  return std::ranges::all_of(WithFunctionBodies(body->graph.nodes()), [](const Node* node) {
    const auto loads = [node](const NameAttrList* inner) {
      return BodyOf(*inner, node->functions()).ok();
    };
    return node->is_known() && std::ranges::all_of(FunctionsOf(*node->info()), loads);
  });
}

Status CheckSignature(const std::string& name, const CallGraph& body, DataTypeSlice argument_types,
                      DataTypeSlice result_types) {
  if (argument_types != DataTypeSlice(body.feed_types)) {
    return errors::InvalidArgument("function '", name, "' takes (", StrJoin(body.feed_types, ", "),
                                   "), but is given (", StrJoin(argument_types, ", "), ")");
  }
  if (result_types != DataTypeSlice(body.result_types())) {
    return errors::InvalidArgument("function '", name, "' returns (",
                                   StrJoin(body.result_types(), ", "), "), but (",
                                   StrJoin(result_types, ", "), ") is expected");
  }
  return OkStatus();
}

std::vector<const NameAttrList*> FunctionsOf(const NodeInfo& node) {
  std::vector<const NameAttrList*> functions;
  if (node.registration == nullptr) return functions;
  for (const AttrDef& attr : node.registration->def.attrs) {
    if (attr.kind != AttrKind::kFunc) continue;
    for (const NameAttrList& function : node.attrs.at(attr.name).funcs()) {
      functions.push_back(&function);
    }
  }
  return functions;
}

FunctionUse FunctionUseOf(const NodeInfo& node) {
  const FunctionUse* use = node.trait<FunctionUse>();
  return use == nullptr ? FunctionUse::kNone : *use;
}

std::string ScopeOfFunction(const NodeInfo& caller, int index) {
  const FunctionUse use = FunctionUseOf(caller);
  // A branch that a rewrite has put around a user's nodes leaves their names as they were.
  if (use == FunctionUse::kIf && caller.name.find(kRoleMark) != std::string::npos) {
    return WithoutRoles(caller.name);
  }
  if (use == FunctionUse::kIf || use == FunctionUse::kCase) {
    return StrCat(caller.name, "/branch_", index);
  }
  if (use == FunctionUse::kWhile && index == 0) return StrCat(caller.name, "/cond");
  return use == FunctionUse::kWhile || caller.op == "For" ? StrCat(caller.name, "/body")
                                                          : caller.name;
}

int BranchOfCase(const NodeInfo& node, int32 index) {
  const int last = static_cast<int>(node.attrs.at("branches").size()) - 1;
  return index < 0 ? last : std::min(index, last);
}

std::string DeclaredGradientOf(const Node& node) {
  if (FunctionUseOf(*node.info()) != FunctionUse::kCall || node.functions() == nullptr) return "";
  const NameAttrList& function = node.attrs().at("f").func();
  return function.body != nullptr ? "" : node.functions()->GradientOf(function.name);
}

bool PassesOnArgument(const CallGraph& body, int index) {
  return FeedIndex(*BehindIdentities(body.results->input(index)).node) == index;
}

}  // namespace graphrun
