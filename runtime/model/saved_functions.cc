#include "runtime/model/saved_functions.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/node_copier.h"
#include "runtime/model/anonymous_tables.h"
#include "runtime/model/object_graph.h"

namespace graphrun {
namespace {

// Of a listing. A model without signatures gets one for each.
constexpr size_t kMostFunctions = 256;
constexpr int kDeepestFunction = 8;
constexpr size_t kLongestName = 256;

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
    if (const std::string path = PathOfAsset(model_, object); !path.empty()) {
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

Status AddCallOfTrace(const ObjectGraph& objects, const std::string& name,
                      const FunctionTrace& trace, Model& model, Graph& graph) {
  StatusOr<Signature> signature = objects.Describe(name, trace);
  const Status status = signature.ok()
                            ? CallBuilder(objects, model, graph, name).Build(trace, *signature)
                            : Status(signature.status());
  TF_RETURN_IF_ERROR(errors::WithContext(status, "the saved function '", name, "'"));
  const auto place = std::ranges::upper_bound(model.signatures, name, {}, &Signature::name);
  model.signatures.insert(place, *std::move(signature));
  return OkStatus();
}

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
  return AddCallOfTrace(objects, name, *trace, model, graph);
}

StatusOr<Model> WithTrace(Model model, int object, size_t index, const std::string& name) {
  const auto graph = std::make_shared<Graph>(model.graph->EmptyLike());
  NodeCopier(graph.get()).Copy(model.graph->nodes());
  model.graph = graph;
  model.signatures.clear();
  const ObjectGraph objects(model);
  const std::vector<FunctionTrace> traces = objects.TracesOf(objects.Object(object));
  if (index >= traces.size()) return errors::NotFound("'", name, "' has no trace ", index);
  TF_RETURN_IF_ERROR(AddCallOfTrace(objects, name, traces[index], model, *graph));
  return model;
}

}  // namespace graphrun
