#include "runtime/releases/as_of.h"

#include "runtime/core/exceptions.h"
#include "runtime/graph/callee.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/node_copier.h"
#include "runtime/releases/old_answers.h"

namespace graphrun {
namespace {

StatusOr<Releases> ReleasesFor(const Graph& graph, std::string_view as_of) {
  if (as_of != kAsOfProducer) {
    TF_ASSIGN_OR_RETURN(const Release release, ParseRelease(as_of));
    return Releases{release, release};
  }
  if (graph.producer_version() > 0) return ReleasesOfProducer(graph.producer_version());
  return errors::InvalidArgument(
      "the graph has no version, so its producer is not known; name a release, such as 1.14");
}

class Backdater {
 public:
  explicit Backdater(const Releases& releases) : releases_(releases) {}

  Status Rewrite(Graph* graph) {
    for (const Node* node : graph->nodes()) {
      if (!node->is_known() || !RefusedAttrsOf(*node).empty()) continue;
      const StatusOr<NodeInfoPtr> info =
          node->runs_functions() ? WithOldBodies(*node) : WithOldAnswer(*node);
      TF_RETURN_IF_ERROR(errors::WithContext(info.status(), *node));
      if (*info != node->info()) graph->ReplaceNode(node, *info, node->inputs());
    }
    return OkStatus();
  }

 private:
  StatusOr<NodeInfoPtr> WithOldAnswer(const Node& node) const {
    const std::vector<const OldAnswer*> rows = OldAnswersOf(node.op(), node.attrs(), releases_);
    if (rows.empty()) return node.info();
    const OldAnswer& row = *rows.front();
    if (row.releases.Covers(releases_)) return row.build(*node.info());
    return errors::InvalidArgument(
        "the graph's version is that of TensorFlow ", releases_.DebugString(), ", but only in ",
        row.releases.DebugString(), " the op ", row.description, "; name the release");
  }

  // Freezing and gradients make functions that are in no library.
  StatusOr<NodeInfoPtr> WithOldBodies(const Node& caller) {
    auto info = std::make_shared<NodeInfo>(*caller.info());
    for (const auto& [name, value] : caller.attrs()) {
      if (value.size() == 0 || !value.Is(AttrKind::kFunc, value.is_list())) continue;
      std::vector<NameAttrList> functions(value.funcs().begin(), value.funcs().end());
      for (NameAttrList& function : functions) {
        if (function.body == nullptr || IsLowering(function)) continue;
        TF_ASSIGN_OR_RETURN(function.body, OldBody(*function.body, caller));
      }
      info->attrs.Set(name, value.is_list() ? AttrValue(functions) : AttrValue(functions.front()));
    }
    return info;
  }

  StatusOr<std::shared_ptr<const CallGraph>> OldBody(const CallGraph& body, const Node& caller) {
    if (const auto found = bodies_.find(&body); found != bodies_.end()) return found->second;
    const auto copy = std::shared_ptr<CallGraph>(new CallGraph{
        Graph(body.graph.producer_version(), UnownedPointer(caller.functions())), body.feed_types});
    NodeCopier copier(&copy->graph);
    copier.Copy(body.graph.nodes());
    copy->results = copier.CopyOf(body.results);
    TF_RETURN_IF_ERROR(Rewrite(&copy->graph));
    return bodies_[&body] = copy;
  }

  Releases releases_;
  absl::flat_hash_map<const CallGraph*, std::shared_ptr<const CallGraph>> bodies_;
};

}  // namespace

Status CheckAsOf(std::string_view as_of) {
  return as_of == kAsOfProducer ? OkStatus() : Status(ParseRelease(as_of).status());
}

StatusOr<std::shared_ptr<const Graph>> GraphAsOf(std::shared_ptr<const Graph> graph,
                                                 std::string_view as_of) try {
  if (as_of.empty()) return graph;
  TF_ASSIGN_OR_RETURN(const Releases releases, ReleasesFor(*graph, as_of));
  const auto rewrite = [releases](Graph* nodes) { return Backdater(releases).Rewrite(nodes); };
  std::shared_ptr<FunctionLibrary> functions;
  if (const FunctionLibrary* const given = graph->functions()) {
    functions = std::make_shared<FunctionLibrary>(given->file(),
                                                  given->attr_rules().ignores_unknown(), rewrite);
  }
  const auto copy = std::make_shared<Graph>(graph->producer_version(), std::move(functions));
  NodeCopier(copy.get()).Copy(graph->nodes());
  TF_RETURN_IF_ERROR(rewrite(copy.get()));
  return copy;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
