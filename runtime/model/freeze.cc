#include "runtime/model/freeze.h"

#include "absl/algorithm/container.h"
#include "runtime/core/exceptions.h"
#include "runtime/graph/export.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/names.h"
#include "runtime/graph/node_copier.h"
#include "runtime/model/embed_state.h"
#include "runtime/passes/bind_gradients.h"
#include "runtime/passes/freeze_variables.h"
#include "runtime/passes/inline_calls.h"
#include "runtime/registry/loaded_state_trait.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Copies what the outputs need, with placeholders for the inputs.
StatusOr<CallGraph> Cut(const Graph& graph, const FreezeOptions& options, FrozenModel* frozen) {
  Endpoints endpoints;
  std::vector<Output> inputs;
  for (const std::string& name : options.outputs) {
    TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), graph.FindTensor(name));
  }
  for (const std::string& name : options.targets) {
    TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(),
                        graph.FindNode(ParseTensorName(name).node));
  }
  for (const std::string& name : options.inputs) {
    TF_ASSIGN_OR_RETURN(const Output input, graph.FindTensor(name));
    inputs.push_back(input);
    if (input.node->op().starts_with("Placeholder")) {
      endpoints.fetches.push_back(input);  // It stays, even if no output needs it.
    } else if (!absl::c_linear_search(endpoints.feeds, input)) {
      endpoints.feeds.push_back(input);
    }
  }

  const std::vector<const Node*> needed = NeededNodes(graph, endpoints);
  CallGraph call{graph.EmptyLike()};
  NodeCopier copier(&call.graph);
  for (const Output feed : endpoints.feeds) {
    if (feed.dtype() == DT_INVALID) {
      return errors::InvalidArgument("the dtype of the input '", feed.name(), "' is not known");
    }
    const bool keeps_name = feed.index == 0 && !absl::c_linear_search(needed, feed.node);
    const std::string name =
        keeps_name ? feed.node->name()
                   : graph.UniqueName(StrCat(feed.node->name(), "/output_", feed.index));
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(name, "Placeholder", {{"dtype", BaseType(feed.dtype())}}, {}));
    copier.Substitute(feed, call.graph.AddNode(std::move(info), {})->output(0));
    endpoints.fetches.push_back(feed);
  }
  copier.Copy(needed);
  for (const Output input : inputs) frozen->inputs.push_back(copier.CopyOf(input).name());
  for (size_t i = 0; i < options.outputs.size(); ++i) {
    frozen->outputs.push_back(copier.CopyOf(endpoints.fetches[i]).name());
  }

  // As targets, outputs of unknown ops need no dtype. A handle among the results stays a handle.
  std::vector<const Node*> roots = copier.CopiesOf(endpoints.targets);
  std::vector<Output> handles;
  for (const Output fetch : copier.CopiesOf(endpoints.fetches)) {
    roots.push_back(fetch.node);
    if (fetch.dtype() == DT_RESOURCE) handles.push_back(fetch);
  }
  call.SetResults(std::move(handles), std::move(roots));
  return call;
}

Status InlineCallsWithoutOwnGradient(CallGraph* call) {
  return InlineCalls(call, [call] {
    std::vector<bool> chosen;
    for (const Node* node : call->graph.nodes())
      chosen.push_back(DeclaredGradientOf(*node).empty());
    return chosen;
  });
}

// State that a function declares for itself is out of reach, and so is a forest's.
Status CheckStateIsInReach(const Graph& graph) {
  const std::vector<const Node*> nodes = WithFunctionBodies(graph.nodes());
  for (const Node* node : nodes) {
    if (node->trait<trait::UsesLoadedState>() == nullptr) continue;
    return errors::Unimplemented(*node, " needs files of the model, which one graph cannot hold");
  }
  for (const Node* node : absl::MakeSpan(nodes).subspan(graph.nodes().size())) {
    if (!DeclaresVariable(*node->info()) && !DeclaresTable(*node)) continue;
    return errors::Unimplemented(*node, " declares state within a branch or a loop");
  }
  return OkStatus();
}

// The model, with a node that exports each table. `exports` gets their names.
StatusOr<Model> WithTableExports(Model model, const std::vector<const Node*>& tables,
                                 std::vector<std::string>* exports) {
  if (tables.empty()) return model;
  Graph graph = model.graph->EmptyLike();
  NodeCopier(&graph).Copy(model.graph->nodes());
  for (const Node* table : tables) {
    const Node* source = graph.NodeNamed(table->name());
    if (source == nullptr) source = graph.AddNode(table->info(), {});  // It was in a function.
    if (source->inputs().size() != source->info()->input_types.size()) {
      return errors::Unimplemented(*table, " is a dense table within a function");
    }
    TF_ASSIGN_OR_RETURN(const Node* exporter, AddTableExport(&graph, *source));
    exports->push_back(exporter->name());
  }
  model.graph = std::make_shared<Graph>(std::move(graph));
  return model;
}

// `session_of` gets the model with some more nodes.
StatusOr<FrozenModel> FreezeIn(absl::FunctionRef<StatusOr<Session>(const Model&)> session_of,
                               const Model& model, const FreezeOptions& options) try {
  FrozenModel frozen;
  TF_ASSIGN_OR_RETURN(CallGraph call, Cut(*model.graph, options, &frozen));
  // The model may have been frozen before.
  TF_ASSIGN_OR_RETURN(std::vector<std::string> inits, UnembedState(&call.graph));
  inits.insert(inits.begin(), options.inits.begin(), options.inits.end());
  call.Prune();
  TF_RETURN_IF_ERROR(BindSavedGradients(&call, std::vector(call.graph.nodes()), *model.graph));
  CallGraph inlined = CopyCall(call);
  TF_RETURN_IF_ERROR(InlineCallsWithoutOwnGradient(&inlined));
  TF_RETURN_IF_ERROR(CheckStateIsInReach(inlined.graph));

  std::vector<const Node*> tables;
  absl::c_copy_if(inlined.graph.nodes(), std::back_inserter(tables),
                  [](const Node* node) { return DeclaresTable(*node); });
  std::vector<std::string> exports;
  TF_ASSIGN_OR_RETURN(const Model extended, WithTableExports(model, tables, &exports));
  TF_ASSIGN_OR_RETURN(Session session, session_of(extended));
  for (const std::string& init : inits) {
    TF_RETURN_IF_ERROR(errors::WithContext(session.Run({}, {}, {init}, options.run).status(),
                                           "cannot run '", init, "'"));
  }

  const auto value_of = [&](const Node& variable) {
    ++frozen.constants;
    return session.ReadVariable(variable);
  };
  // Before inlining, so that no weight is made to wait like a read; and after it, for the variables
  // that functions declare.
  TF_RETURN_IF_ERROR(FreezeVariables(&call, value_of));
  TF_RETURN_IF_ERROR(InlineCallsWithoutOwnGradient(&call));
  TF_RETURN_IF_ERROR(FreezeVariables(&call, value_of));
  for (const Node* node : std::vector(call.graph.nodes())) {
    if (!DeclaresVariable(*node->info())) continue;
    frozen.state.push_back(node->name());
    TF_ASSIGN_OR_RETURN(const Tensor value, session.ReadVariable(*node));
    TF_RETURN_IF_ERROR(EmbedVariable(&call.graph, *node, value));
  }
  for (size_t i = 0; i < tables.size(); ++i) {
    frozen.state.push_back(tables[i]->name());
    TF_ASSIGN_OR_RETURN(const std::vector<Tensor> entries,
                        session.Run({}, {exports[i] + ":0", exports[i] + ":1"}, {}, options.run));
    TF_ASSIGN_OR_RETURN(const Node* table, call.graph.FindNode(tables[i]->name()));
    TF_RETURN_IF_ERROR(EmbedTable(&call.graph, *table, entries[0], entries[1]));
  }
  call.Prune();
  TF_ASSIGN_OR_RETURN(frozen.graph_def, ExportGraph(call.graph, {.is_bare = true}));
  return frozen;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace

StatusOr<FrozenModel> Freeze(const Model& model, const FreezeOptions& options) {
  const auto restored = [&options](const Model& extended) {
    return CreateSession(extended, options.session, options.run, options.warn);
  };
  return FreezeIn(restored, model, options);
}

StatusOr<FrozenModel> Freeze(const Model& model, const Session& session,
                             const FreezeOptions& options) {
  const auto shared = [&session](const Model& extended) -> StatusOr<Session> {
    return session.WithGraph(extended.graph);
  };
  return FreezeIn(shared, model, options);
}

}  // namespace graphrun
