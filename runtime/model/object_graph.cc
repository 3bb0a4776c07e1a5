#include "runtime/model/object_graph.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/graph/function_library.h"
#include "runtime/io/file_system.h"

namespace graphrun {

ObjectGraph::ObjectGraph(const Model& model)
    : library_(model.graph->functions()),
      objects_(model.file.meta_graph() != nullptr ? model.file.meta_graph()->object_graph_def()
                                                  : proto::SavedObjectGraph::default_instance()) {
  for (const auto& entry : objects_.concrete_functions()) saved_[entry.key()] = &entry.value();
}

const proto::SavedObject& ObjectGraph::Object(int id) const {
  return id >= 0 && id < size() ? objects_.nodes(id) : proto::SavedObject::default_instance();
}

const proto::SavedObject& ObjectGraph::Find(const proto::SavedObject& start,
                                            std::string_view path) const {
  for (const proto::SavedObject* object = &start;;) {
    const auto leads_on = [path](const proto::SavedObject::Reference& child) {
      const std::string& name = child.local_name();
      return path.starts_with(name) && (path.size() == name.size() || path[name.size()] == '.');
    };
    const auto child = std::ranges::find_if(object->children(), leads_on);
    if (child == object->children().end()) return proto::SavedObject::default_instance();
    object = &Object(child->node_id());
    if (path.size() == child->local_name().size()) return *object;
    path.remove_prefix(child->local_name().size() + 1);
  }
}

std::vector<FunctionTrace> ObjectGraph::TracesOf(const proto::SavedObject& object) const {
  std::vector<FunctionTrace> traces;
  const auto add = [&](const std::string& name, const proto::FunctionSpec& spec) {
    const auto found = saved_.find(name);
    if (found != saved_.end()) traces.push_back({name, found->second, &spec});
  };
  for (const std::string& name : object.function().concrete_functions()) {
    add(name, object.function().function_spec());
  }
  if (object.has_bare_concrete_function()) {
    const proto::SavedObject::BareFunction& bare = object.bare_concrete_function();
    add(bare.concrete_function_name(), bare.function_spec());
  }
  return traces;
}

std::optional<FunctionTrace> ObjectGraph::FindTrace(std::string_view name) const {
  const size_t mark = name.rfind(kTraceMark);
  size_t number = 0;
  if (mark != std::string_view::npos &&
      absl::SimpleAtoi(std::string(name.substr(mark + kTraceMark.size())), &number)) {
    const std::vector<FunctionTrace> traces = TracesOf(Find(Object(0), name.substr(0, mark)));
    if (number < traces.size()) return traces[number];
  }
  const std::vector<FunctionTrace> traces = TracesOf(Find(Object(0), name));
  return traces.empty() ? std::nullopt : std::optional(traces[UsualTrace(traces)]);
}

size_t ObjectGraph::UsualTrace(const std::vector<FunctionTrace>& traces) {
  return std::ranges::min_element(traces, {}, CountUnusualArguments) - traces.begin();
}

StatusOr<const OpDef*> ObjectGraph::DefOf(const FunctionTrace& trace) const {
  const RegisteredOp* op = nullptr;
  if (library_ != nullptr) {
    TF_ASSIGN_OR_RETURN(op, library_->Signature(trace.function));
  }
  if (op != nullptr) return &op->def;
  return errors::InvalidArgument("the library has no function '", trace.function, "'");
}

StatusOr<Signature> ObjectGraph::Describe(const std::string& name,
                                          const FunctionTrace& trace) const {
  TF_ASSIGN_OR_RETURN(const OpDef* def, DefOf(trace));
  TF_ASSIGN_OR_RETURN(Signature signature, SignatureOfTrace(trace, *def));
  signature.name = name;
  return signature;
}

std::string PathOfAsset(const Model& model, const proto::SavedObject& object) {
  if (!object.has_asset()) return "";
  const auto& assets = model.file.meta_graph()->asset_file_def();
  const int index = object.asset().asset_file_def_index();
  if (index < 0 || index >= assets.size()) return "";
  return JoinPath(FolderOf(model.path), "assets/" + assets[index].filename());
}

}  // namespace graphrun
