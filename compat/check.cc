#include "compat/check.h"

#include <algorithm>
#include <set>

#include "compat/check_nodes.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/import_steps.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/names.h"
#include "runtime/model/assemble.h"
#include "runtime/model/meta_graph.h"

namespace graphrun::compat {
namespace {

using NeededNames = std::set<std::string>;

StatusOr<Endpoints> EndpointsOfOptions(const Graph& graph, const CheckOptions& options) {
  Endpoints endpoints;
  for (const std::string& name : options.inputs) {
    TF_ASSIGN_OR_RETURN(endpoints.feeds.emplace_back(), graph.FindTensor(name));
  }
  for (const std::string& name : options.fetches) {
    TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), graph.FindTensor(name));
  }
  for (const std::string& name : options.targets) {
    TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(), graph.FindNode(name));
  }
  return endpoints;
}

Endpoints EndpointsOfSignature(const Graph& graph, const Signature& signature, Endpoints endpoints,
                               Findings& findings) {
  for (const Signature::Argument& input : signature.inputs) {
    if (const auto tensor = graph.FindTensor(input.tensor); tensor.ok())
      endpoints.feeds.push_back(*tensor);
  }
  for (const Signature::Argument& output : signature.outputs) {
    if (const Node* node = graph.NodeNamed(ParseTensorName(output.tensor).node)) {
      endpoints.targets.push_back(node);
    } else {
      findings.Add(
          Severity::kError, "signature",
          StrCat("output '", output.key, "' of signature '", signature.name, "' names no node"));
    }
  }
  return endpoints;
}

// None where neither the options nor the model say what is to be run.
StatusOr<std::vector<Endpoints>> CallsToCheck(const Model& model, const CheckOptions& options,
                                              Findings& findings) {
  const Graph& graph = *model.graph;
  TF_ASSIGN_OR_RETURN(const Endpoints asked, EndpointsOfOptions(graph, options));
  std::vector<Endpoints> calls;
  if (!asked.fetches.empty() || !asked.targets.empty()) {
    calls.push_back(asked);
  } else {
    for (const Signature& signature : model.signatures) {
      calls.push_back(EndpointsOfSignature(graph, signature, asked, findings));
    }
  }
  return calls;
}

// Absent for the whole graph.
std::optional<NeededNames> FindNeeded(const Model& model, std::vector<Endpoints> calls) {
  if (calls.empty()) return std::nullopt;
  const Graph& graph = *model.graph;
  for (const std::string& name : model.init_targets) {
    const Node* node = graph.NodeNamed(name);
    if (node != nullptr && !model.has_optional_init) calls.push_back({.targets = {node}});
  }
  NeededNames needed;
  for (const Endpoints& call : calls) {
    for (const Node* node : NeededNodes(graph, call)) needed.insert(node->name());
  }
  return needed;
}

void CheckKernels(const Graph& graph, const std::optional<NeededNames>& needed,
                  Findings& findings) {
  for (const bool is_needed : {true, false}) {
    std::vector<const Node*> nodes = graph.nodes();
    std::erase_if(nodes, [&](const Node* node) {
      return is_needed != (!needed || needed->contains(node->name()));
    });
    for (const MissingOp& missing : FindMissingOps(nodes)) {
      for (const Node* node : missing.nodes) {
        if (!node->is_known()) continue;
        findings.Add(is_needed ? Severity::kError : Severity::kWarning, "missing-kernel",
                     missing.reason + (is_needed ? "" : ", in a part that the outputs do not need"),
                     node->name());
      }
    }
  }
}

// Loading a body finds what no single node shows, such as a cycle or a result that is not there.
void CheckBodies(const Graph& graph, const std::optional<NeededNames>& needed, Findings& findings) {
  std::vector<const Node*> nodes = graph.nodes();
  if (needed)
    std::erase_if(nodes, [&](const Node* node) { return !needed->contains(node->name()); });
  for (const Node* node : WithFunctionBodies(nodes)) {
    if (FunctionUseOf(*node->info()) == FunctionUse::kNone) continue;
    for (const NameAttrList* function : FunctionsOf(*node->info())) {
      const Status status = BodyOf(*function, graph.functions()).status();
      if (!status.ok())
        findings.Add(Severity::kError, "invalid-graph", status.error_message(), node->name());
    }
  }
}

// The error for a cycle in the graph, which is a fault in any runtime.
Status CheckAcyclic(const GraphFile& file) {
  const ImportedNodes nodes =
      ImportNodes(std::make_shared<FunctionLibrary>(file, /*ignores_unknown_attrs=*/true));
  return nodes.has_cycle ? Status(nodes.graph.status()) : OkStatus();
}

Status CheckShapes(const Graph& graph, const NodeCheck& check, Findings& findings) {
  TF_ASSIGN_OR_RETURN(const GraphShapes shapes, InferShapes(graph));
  for (const std::string& hint : shapes.stale_hints) {
    findings.Add(check.forgiven, "stale-shape", "a stale _output_shapes: " + hint);
  }
  for (size_t i = 0; i < shapes.conflicts.size(); ++i) {
    const bool is_needed =
        check.needed == nullptr || check.needed->contains(shapes.conflicting_nodes[i]->name());
    findings.Add(is_needed ? Severity::kError : Severity::kWarning, "shape-conflict",
                 shapes.conflicts[i].error_message());
  }
  return OkStatus();
}

}  // namespace

Status CheckGraph(const GraphFile& file, const ModelLocation& location, const CheckOptions& options,
                  Findings& findings) {
  TF_ASSIGN_OR_RETURN(const OpSet ours, OpSet::Registered());
  const bool is_here = !options.against;
  OpSet producer_ops;
  if (file.meta_graph() != nullptr)
    producer_ops = OpSet(file.meta_graph()->meta_info_def().stripped_op_list());
  if (producer_ops.by_name().empty() && !is_here) producer_ops = ours;

  // CheckNodes reports the unknown attrs.
  const StatusOr<Model> model =
      AssembleModel(location, file,
                    {.checkpoint = options.checkpoint, .import = {.ignores_unknown_attrs = true}});
  std::vector<Endpoints> calls;
  std::optional<NeededNames> needed;
  if (model.ok() && is_here) {
    TF_ASSIGN_OR_RETURN(calls, CallsToCheck(*model, options, findings));
    needed = FindNeeded(*model, calls);
  }
  const AttrRules loader(file, options.ignores_unknown_attrs);
  const NodeCheck check{is_here ? ours : *options.against,
                        producer_ops,
                        is_here ? &loader : nullptr,
                        is_here && !options.strict ? Severity::kWarning : Severity::kError,
                        needed ? &*needed : nullptr,
                        options.notes_defaults};
  const int errors_before = findings.Count(Severity::kError);
  CheckNodes(file.def(), check, findings);
  const bool has_errors = findings.Count(Severity::kError) > errors_before;

  if (!model.ok()) {
    // The importer stops at its first fault, which is most often one of those found above. Only it
    // finds a cycle.
    const bool is_malformed = errors::IsInvalidArgument(model.status());
    if (const Status cycle = is_malformed ? CheckAcyclic(file) : OkStatus(); !cycle.ok()) {
      findings.Add(Severity::kError, "invalid-graph", cycle.error_message());
    } else if (is_here && !has_errors) {
      findings.Add(Severity::kError, "invalid-graph", std::string(model.status().message()));
    } else {
      findings.Add(Severity::kNote, "unchecked",
                   StrCat(is_here ? "kernels and " : "",
                          "shapes are not checked, since graphrun does not load the graph"));
    }
    return OkStatus();
  }
  if (is_here && !needed && !FindMissingOps(model->graph->nodes()).empty()) {
    findings.Add(Severity::kNote, "scope",
                 "the model has no signature, so every node counts; --fetch and --input check "
                 "only what a run needs");
  }
  if (is_here) CheckKernels(*model->graph, needed, findings);
  if (is_here && !has_errors) CheckBodies(*model->graph, needed, findings);
  TF_RETURN_IF_ERROR(CheckShapes(*model->graph, check, findings));
  if (!is_here || findings.Count(Severity::kError) > 0) return OkStatus();
  if (options.runs) return TryModel(*model, std::move(calls), options.trial, findings);
  findings.Add(Severity::kNote, kUntried, "the model was neither restored nor run");
  return OkStatus();
}

StatusOr<Findings> CheckModel(const std::string& path, const CheckOptions& options) {
  TF_ASSIGN_OR_RETURN(const ModelLocation location, LocateModel(path));
  TF_ASSIGN_OR_RETURN(std::vector<GraphFile> graphs, GraphFile::ReadAll(location.file));
  std::erase_if(graphs, [&](const GraphFile& graph) {
    return !std::ranges::includes(TagsOf(graph), SortedTags(options.tags));
  });
  if (graphs.empty()) {
    return errors::NotFound("'", path, "': no graph has the tags '", StrJoin(options.tags, ","),
                            "'");
  }
  if (options.checkpoint) TF_RETURN_IF_ERROR(LocateCheckpoint(*options.checkpoint).status());
  Findings findings;
  for (const GraphFile& graph : graphs) {
    TF_RETURN_IF_ERROR(CheckGraph(graph, location, options, findings));
  }
  return findings;
}

}  // namespace graphrun::compat
