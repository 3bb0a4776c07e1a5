#include "runtime/interactive/function_def.h"

#include <functional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/attr_entries.h"
#include "runtime/graph/export_parts.h"
#include "runtime/graph/frames.h"
#include "runtime/graph/function_library.h"
#include "runtime/interactive/function_body.h"
#include "runtime/interactive/parse_message.h"
#include "runtime/registry/op_def_proto.h"

namespace graphrun {
namespace {

// Makes targets of those of `members` that have effects.
Status KeepEffects(const std::vector<const Node*>& members, Snapshot* snapshot) {
  // A node within a loop cannot be waited for from outside it.
  TF_ASSIGN_OR_RETURN(const std::vector<int> depths, LoopDepths(*snapshot->graph));
  const std::vector<Output>& feeds = snapshot->endpoints.feeds;
  const absl::flat_hash_set<Output> arguments(feeds.begin(), feeds.end());
  for (const Node* node : members) {
    if (node->is_known() && node->info()->registration->def.is_stateful &&
        depths[node->id()] == 0 && !arguments.contains(node->output(0))) {
      snapshot->endpoints.targets.push_back(node);
    }
  }
  return OkStatus();
}

Status CheckStaysWithin(const Snapshot& snapshot, const std::vector<const Node*>& members) {
  const absl::flat_hash_set<const Node*> allowed(members.begin(), members.end());
  for (const Node* node : NeededNodes(*snapshot.graph, snapshot.endpoints)) {
    if (allowed.contains(node)) continue;
    return errors::InvalidArgument("it needs ", *node,
                                   ", which is neither among its operations nor an input");
  }
  return OkStatus();
}

Status CheckDistinct(std::vector<std::string> names) {
  absl::c_sort(names);
  const auto repeated = absl::c_adjacent_find(names);
  if (repeated == names.end()) return OkStatus();
  return errors::InvalidArgument("two outputs are named '", *repeated, "'");
}

Status NameOutputs(const FunctionOutline& outline, proto::FunctionDef* function) {
  TF_RETURN_IF_ERROR(CheckDistinct(outline.result_names));
  TF_RETURN_IF_ERROR(CheckDistinct(outline.control_output_names));
  proto::OpDef* signature = function->mutable_signature();
  for (int i = 0; i < std::ssize(outline.result_names); ++i) {
    signature->mutable_output_arg(i)->set_name(outline.result_names[i]);
    function->mutable_ret(i)->set_key(outline.result_names[i]);
  }
  if (outline.control_output_names.empty()) return OkStatus();
  const std::vector<const Node*>& targets = outline.endpoints.targets;
  for (int i = 0; i < function->control_ret_size(); ++i) {
    const auto target = std::ranges::find(targets, function->control_ret(i).value(), &Node::name);
    const std::string& name = outline.control_output_names.at(target - targets.begin());
    signature->set_control_output(i, name);
    function->mutable_control_ret(i)->set_key(name);
  }
  return OkStatus();
}

Status Outline(EditableGraph* graph, const FunctionOutline& outline,
               proto::FunctionDefLibrary* out) {
  // The members travel behind the targets, so that all are of one snapshot.
  Endpoints endpoints = outline.endpoints;
  const auto target_count = std::ssize(endpoints.targets);
  if (outline.nodes) absl::c_copy(*outline.nodes, std::back_inserter(endpoints.targets));
  TF_ASSIGN_OR_RETURN(Snapshot snapshot, graph->TakeSnapshot(endpoints));
  std::vector<const Node*>& targets = snapshot.endpoints.targets;
  const std::vector<const Node*> members =
      outline.nodes ? std::vector(targets.begin() + target_count, targets.end())
                    : snapshot.graph->nodes();
  targets.resize(target_count);

  if (targets.empty()) TF_RETURN_IF_ERROR(KeepEffects(members, &snapshot));
  TF_RETURN_IF_ERROR(CheckStaysWithin(snapshot, members));
  TF_ASSIGN_OR_RETURN(const NameAttrList function, FunctionOfSnapshot(outline.name, snapshot));
  TF_RETURN_IF_ERROR(ExportFunction(function, out));
  return NameOutputs(outline, out->mutable_function(0));
}

}  // namespace

FunctionDef::FunctionDef() : library_(std::make_unique<proto::FunctionDefLibrary>()) {}
FunctionDef::FunctionDef(FunctionDef&&) noexcept = default;
FunctionDef::~FunctionDef() = default;

StatusOr<FunctionDef> FunctionDef::Parse(std::string_view function_def) {
  FunctionDef result;
  proto::FunctionDef& def = *result.library_->add_function();
  TF_ASSIGN_OR_RETURN(def, ParseMessage<proto::FunctionDef>(function_def));
  if (result.name().empty()) return errors::InvalidArgument("the function has no name");
  TF_RETURN_IF_ERROR(OpDefFromProto(def.signature()).status());
  return result;
}

StatusOr<FunctionDef> FunctionDef::Extract(EditableGraph* graph, const FunctionOutline& outline) {
  if (outline.name.empty()) return errors::InvalidArgument("the function has no name");
  FunctionDef result;
  TF_RETURN_IF_ERROR(errors::WithContext(Outline(graph, outline, result.library_.get()),
                                         "function '", outline.name, "'"));
  proto::OpDef* signature = result.library_->mutable_function(0)->mutable_signature();
  signature->set_description(outline.description);
  if (outline.appends_hash) {
    const size_t hash = std::hash<std::string>()(result.library_->SerializeAsString());
    signature->set_name(StrCat(outline.name, "_", hash));
  }
  return result;
}

std::vector<FunctionDef> FunctionDef::AllOf(const EditableGraph& graph) {
  std::vector<FunctionDef> functions;
  const Graph context = graph.EmptyLike();
  if (context.functions() == nullptr) return functions;
  proto::FunctionDefLibrary library;
  OrThrow(context.functions()->CopyDefinitions(&library));
  for (const proto::FunctionDef& def : library.function()) {
    *functions.emplace_back(FunctionDef()).library_->add_function() = def;
  }
  return functions;
}

int FunctionDef::CountOf(const EditableGraph& graph) {
  const Graph context = graph.EmptyLike();
  return context.functions() ? context.functions()->file().outline().library().function_size() : 0;
}

const std::string& FunctionDef::name() const { return library_->function(0).signature().name(); }

std::string FunctionDef::Serialize() const { return library_->function(0).SerializeAsString(); }

Status FunctionDef::SetAttr(std::string_view attr_name, std::string_view value) {
  TF_ASSIGN_OR_RETURN(proto::AttrValue parsed, ParseMessage<proto::AttrValue>(value));
  SetAttrEntry(*library_->mutable_function(0), std::string(attr_name), std::move(parsed));
  return OkStatus();
}

StatusOr<std::string> FunctionDef::GetAttr(std::string_view attr_name) const {
  const proto::AttrValue* value = FindAttrEntry(library_->function(0), attr_name);
  if (value != nullptr) return value->SerializeAsString();
  return errors::InvalidArgument("function '", name(), "' has no attr '", attr_name, "'");
}

Status FunctionDef::AddTo(EditableGraph* graph, const FunctionDef* gradient) const {
  proto::GraphDef def;
  def.mutable_versions()->set_producer(kGraphDefVersion);
  proto::FunctionDefLibrary* library = def.mutable_library();
  *library = *library_;
  if (gradient != nullptr) {
    if (gradient->name() != name()) library->MergeFrom(*gradient->library_);
    proto::GradientDef* link = library->add_gradient();
    link->set_function_name(name());
    link->set_gradient_func(gradient->name());
  }
  for (const proto::FunctionDef& function : library->function()) {
    TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindOp(function.signature().name()));
    if (op == nullptr) continue;
    return errors::InvalidArgument("function '", op->def.name, "' has the name of an op");
  }
  return graph->Import(def.SerializeAsString()).status();
}

}  // namespace graphrun
