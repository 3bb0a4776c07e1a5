#include "runtime/model/saved_functions.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/graph/function_library.h"
#include "runtime/io/file_system.h"
#include "runtime/model/anonymous_tables.h"
#include "runtime/model/function_trace.h"

namespace graphrun {
namespace {

constexpr std::string_view kTraceMark = ".trace_";

// Of a listing. A model without signatures gets one for each.
constexpr size_t kMostFunctions = 256;
constexpr int kDeepestFunction = 8;
constexpr size_t kLongestName = 256;

class ObjectGraph {
 public:
  explicit ObjectGraph(const Model& model)
      : library_(model.graph->functions()),
        objects_(model.file.meta_graph() != nullptr ? model.file.meta_graph()->object_graph_def()
                                                    : proto::SavedObjectGraph::default_instance()) {
    for (const auto& entry : objects_.concrete_functions()) saved_[entry.key()] = &entry.value();
  }

  int size() const { return objects_.nodes_size(); }

  // An empty object stands for one that is not there.
  const proto::SavedObject& Object(int id) const {
    return id >= 0 && id < size() ? objects_.nodes(id) : proto::SavedObject::default_instance();
  }

  // By the names of attributes, with dots between them. Those may hold dots themselves.
  const proto::SavedObject& Find(const proto::SavedObject& start, std::string_view path) const {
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

  // None unless the object is a function.
  std::vector<FunctionTrace> TracesOf(const proto::SavedObject& object) const {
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

  std::optional<FunctionTrace> FindTrace(std::string_view name) const {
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

  static size_t UsualTrace(const std::vector<FunctionTrace>& traces) {
    return std::ranges::min_element(traces, {}, CountUnusualArguments) - traces.begin();
  }

  StatusOr<const OpDef*> DefOf(const FunctionTrace& trace) const {
    const RegisteredOp* op = nullptr;
    if (library_ != nullptr) {
      TF_ASSIGN_OR_RETURN(op, library_->Signature(trace.function));
    }
    if (op != nullptr) return &op->def;
    return errors::InvalidArgument("the library has no function '", trace.function, "'");
  }

  StatusOr<Signature> Describe(const std::string& name, const FunctionTrace& trace) const {
    TF_ASSIGN_OR_RETURN(const OpDef* def, DefOf(trace));
    TF_ASSIGN_OR_RETURN(Signature signature, SignatureOfTrace(trace, *def));
    signature.name = name;
    return signature;
  }

 private:
  const FunctionLibrary* library_;
  const proto::SavedObjectGraph& objects_;
  absl::flat_hash_map<std::string_view, const proto::SavedObjectGraph::ConcreteFunction*> saved_;
};

bool IsPublicAttribute(const std::string& name) {
  return name == "__call__" || (!name.starts_with('_') && name != "signatures");
}

void ListTraces(const ObjectGraph& objects, const std::string& name, int id,
                std::vector<SavedFunction>& functions) {
  const std::vector<FunctionTrace> traces = objects.TracesOf(objects.Object(id));
  const auto add = [&](const std::string& label, size_t index, bool is_other) {
    if (functions.size() == kMostFunctions) return;
    StatusOr<Signature> signature = objects.Describe(label, traces[index]);
    if (signature.ok()) functions.push_back({*std::move(signature), is_other});
  };
  if (traces.empty()) return;
  const size_t usual = ObjectGraph::UsualTrace(traces);
  add(name, usual, /*is_other=*/false);
  for (size_t i = 0; i < traces.size(); ++i) {
    if (i != usual) add(StrCat(name, kTraceMark, i), i, /*is_other=*/true);
  }
}

// Builds what tf.saved_model.load would for one call: its inputs, and the objects that it captures.
class CallBuilder {
 public:
  CallBuilder(const ObjectGraph& objects, const Model& model, Graph& graph, std::string_view name)
      : objects_(objects), model_(model), graph_(graph), scope_(StrCat("function/", name)) {}

  Status Build(const FunctionTrace& trace, Signature& signature) {
    std::vector<Output> inputs;
    for (Signature::Argument& input : signature.inputs) {
      TF_ASSIGN_OR_RETURN(const Node* feed, Add(StrCat("/", input.key), "Placeholder", {},
                                                {{"dtype", input.dtype}, {"shape", input.shape}}));
      inputs.push_back(feed->output(0));
      input.tensor = inputs.back().name();
    }
    for (const int id : trace.saved->bound_inputs()) {
      TF_ASSIGN_OR_RETURN(inputs.emplace_back(), Captured(id));
    }
    TF_ASSIGN_OR_RETURN(const Node* call, Call("", trace, std::move(inputs)));
    for (int i = 0; i < call->num_outputs(); ++i) {
      signature.outputs[i].tensor = call->output(i).name();
    }
    if (!signature.outputs.empty()) return OkStatus();

    // A caller needs something to ask for.
    TF_ASSIGN_OR_RETURN(const Node* done, AddConstant("/done", Tensor::Scalar(true)));
    graph_.SetControlInputs(done, {call});
    signature.outputs.push_back({"done", done->output(0).name(), DT_BOOL, TensorShape()});
    return OkStatus();
  }

 private:
  StatusOr<const Node*> Add(std::string_view suffix, std::string_view op,
                            std::vector<Output> inputs, AttrMap attrs) {
    std::string name = StrCat(scope_, suffix);
    for (char& c : name) {
      if (!absl::ascii_isalnum(c) && c != '/' && c != '.' && c != '-') c = '_';
    }
    DataTypeVector types;
    for (const Output input : inputs) types.push_back(input.dtype());
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info, MakeNodeInfoForInputs(graph_.UniqueName(name), op,
                                                                std::move(attrs), types));
    return graph_.AddNode(std::move(info), std::move(inputs));
  }

  StatusOr<const Node*> AddConstant(std::string_view suffix, const Tensor& value) {
    return Add(suffix, "Const", {}, {{"dtype", value.dtype()}, {"value", value}});
  }

  StatusOr<const Node*> Call(std::string_view suffix, const FunctionTrace& trace,
                             std::vector<Output> inputs) {
    TF_ASSIGN_OR_RETURN(const OpDef* def, objects_.DefOf(trace));
    std::vector<DataType> result_types;
    for (const ArgDef& result : def->outputs) result_types.push_back(result.type);
    return Add(suffix, "StatefulPartitionedCall", std::move(inputs),
               {{"f", NameAttrList{trace.function}}, {"Tout", std::move(result_types)}});
  }

  StatusOr<Output> Captured(int id) {
    const auto [entry, is_new] = captured_.try_emplace(id);
    if (!is_new) return entry->second;
    TF_ASSIGN_OR_RETURN(const Node* node, NodeOfObject(id));
    if (node->num_outputs() == 0) return errors::InvalidArgument(*node, " has nothing to capture");
    return entry->second = node->output(0);
  }

  StatusOr<const Node*> NodeOfObject(int id) {
    const proto::SavedObject& object = objects_.Object(id);
    if (const auto found = model_.object_variables.find(id);
        found != model_.object_variables.end()) {
      return graph_.FindNode(found->second.node);
    }
    if (object.has_constant()) return graph_.FindNode(object.constant().operation());
    if (object.has_resource()) return NodeOfResource(object);
    const auto& assets = model_.file.meta_graph()->asset_file_def();
    const int asset = object.asset().asset_file_def_index();
    if (object.has_asset() && asset >= 0 && asset < assets.size()) {
      const std::string path =
          JoinPath(FolderOf(model_.path), "assets/" + assets[asset].filename());
      return AddConstant("/asset", Tensor::Scalar(path));
    }
    return errors::InvalidArgument("it captures object ", id, ", which the graph does not hold");
  }

  // A table, say. Its function declares it under the same shared name as the graph does, where the
  // init op fills it. The graph's own node tells the planner more than a call would.
  StatusOr<const Node*> NodeOfResource(const proto::SavedObject& object) {
    const std::vector<FunctionTrace> creators =
        objects_.TracesOf(objects_.Find(object, "_create_resource"));
    if (creators.empty()) return errors::InvalidArgument("it captures a resource without a maker");
    TF_ASSIGN_OR_RETURN(const auto body, BodyOf({creators[0].function}, graph_.functions()));
    if (body->results->num_inputs() == 1) {
      const Node& declaration = *BehindIdentities(body->results->input(0)).node;
      if (IsAnonymousTable(declaration)) return FindFormerlyAnonymous(graph_, declaration);
      if (const Node* same = SharerOf(declaration)) return same;
    }
    if (!creators[0].saved->bound_inputs().empty()) {
      return errors::Unimplemented("it captures a resource that the graph does not declare");
    }
    return Call("/resource", creators[0], {});
  }

  const Node* SharerOf(const Node& declaration) const {
    const auto shared_name = [](const Node& node) {
      const AttrValue* name = node.attrs().Find("shared_name");
      return name != nullptr && name->Is(AttrKind::kString, /*is_list=*/false) ? name->s() : "";
    };
    const std::string wanted = shared_name(declaration);
    if (wanted.empty()) return nullptr;
    const auto found = std::ranges::find_if(graph_.nodes(), [&](const Node* node) {
      return node->op() == declaration.op() && shared_name(*node) == wanted;
    });
    return found == graph_.nodes().end() ? nullptr : *found;
  }

  const ObjectGraph& objects_;
  const Model& model_;
  Graph& graph_;
  std::string scope_;
  std::map<int, Output> captured_;  // By object.
};

}  // namespace

std::vector<SavedFunction> ListSavedFunctions(const Model& model) {
  const ObjectGraph objects(model);
  std::vector<SavedFunction> functions;
  std::vector<bool> is_seen(objects.size());
  std::vector<std::pair<int, std::string>> level = {{0, ""}};  // With the start of their names.
  for (int depth = 0; depth < kDeepestFunction && functions.empty(); ++depth) {
    for (const auto& [parent, prefix] : std::exchange(level, {})) {
      for (const proto::SavedObject::Reference& child : objects.Object(parent).children()) {
        const int id = child.node_id();
        if (id <= 0 || id >= objects.size() || !IsPublicAttribute(child.local_name())) continue;
        if (is_seen[id] || prefix.size() + child.local_name().size() > kLongestName) continue;
        is_seen[id] = true;
        ListTraces(objects, prefix + child.local_name(), id, functions);
        level.emplace_back(id, StrCat(prefix, child.local_name(), "."));
      }
    }
  }
  return functions;
}

Status AddSavedFunction(const std::string& name, Model& model, Graph& graph) {
  const ObjectGraph objects(model);
  const std::optional<FunctionTrace> trace = objects.FindTrace(name);
  if (!trace) {
    std::vector<std::string> names;
    for (const SavedFunction& function : ListSavedFunctions(model)) {
      if (!model.FindSignature(function.signature.name).ok()) {
        names.push_back(StrCat("'", function.signature.name, "'"));
      }
    }
    return errors::NotFound(model.FindSignature(name).status().message(),
                            names.empty() ? "" : ", and the saved functions ",
                            StrJoin(names, ", "));
  }
  StatusOr<Signature> signature = objects.Describe(name, *trace);
  const Status status = signature.ok()
                            ? CallBuilder(objects, model, graph, name).Build(*trace, *signature)
                            : Status(signature.status());
  TF_RETURN_IF_ERROR(errors::WithContext(status, "the saved function '", name, "'"));
  const auto place = std::ranges::upper_bound(model.signatures, name, {}, &Signature::name);
  model.signatures.insert(place, *std::move(signature));
  return OkStatus();
}

}  // namespace graphrun
