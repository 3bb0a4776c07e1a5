#include "runtime/graph/out_of_scope.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "runtime/graph/attr_rules.h"

namespace graphrun {
namespace {

struct ExcludedOps {
  std::string_view kind;
  std::string_view remedy;
  std::string_view name_parts[10];  // An op is of this kind if its name has one of these.
};

constexpr ExcludedOps kExcludedOps[] = {
    {"TPU and collective ops",
     "export the model for one CPU, or feed their results",
     {"TPU", "Infeed", "Outfeed", "Collective", "Nccl", "CrossReplica", "AllToAll"}},
    {"tf.data ops", "feed the batch that the iterator would give", {"Dataset", "Iterator"}},
    {"queues and readers",
     "feed what they would dequeue or read",
     {"Queue", "Reader", "Barrier", "Stage", "Unstage", "RecordInput"}},
    {"summaries", "leave them out of the fetches and targets", {"Summary"}},
    {"Python callbacks", "feed what the Python function would return", {"PyFunc"}},
};

const ExcludedOps* FindExcluded(const Node& node) {
  if (node.is_known()) return nullptr;
  for (const ExcludedOps& excluded : kExcludedOps) {
    for (const std::string_view part : excluded.name_parts) {
      if (!part.empty() && node.op().find(part) != std::string::npos) return &excluded;
    }
  }
  return nullptr;
}

// The outputs of excluded ops that the rest of the run reads. Summaries are not worth feeding.
std::set<std::string> TensorsToFeed(const Graph& graph, Endpoints endpoints) {
  const absl::flat_hash_set<Output> given(endpoints.feeds.begin(), endpoints.feeds.end());
  for (const Node* node : graph.nodes()) {
    if (FindExcluded(*node) == nullptr) continue;
    for (int i = 0; i < node->num_outputs(); ++i) endpoints.feeds.push_back(node->output(i));
  }
  std::set<std::string> names;
  for (const Node* node : NeededNodes(graph, endpoints)) {
    if (FindExcluded(*node) != nullptr) continue;
    for (const Output input : node->inputs()) {
      const ExcludedOps* excluded = FindExcluded(*input.node);
      if (excluded && excluded->kind != "summaries" && !given.contains(input))
        names.insert(input.name());
    }
  }
  return names;
}

}  // namespace

std::string WaysPastMissingOps(const Graph& graph, const Endpoints& endpoints,
                               const std::vector<MissingOp>& missing) {
  const auto kind_of = [](const MissingOp& op) { return FindExcluded(*op.nodes.front()); };
  std::vector<std::string> sentences;
  for (const ExcludedOps& excluded : kExcludedOps) {
    if (std::ranges::count(missing, &excluded, kind_of) == 0) continue;
    sentences.push_back(
        StrCat("graphrun leaves out ", excluded.kind, " on purpose: ", excluded.remedy));
  }
  const bool has_excluded = !sentences.empty();
  if (const std::set<std::string> names = TensorsToFeed(graph, endpoints); !names.empty())
    sentences.push_back(StrCat("To get past them, feed '", StrJoin(names, "', '"), "' (--feed)"));
  const auto with_attrs = std::ranges::count(missing, true, &MissingOp::lacks_attr);
  if (std::ranges::count(missing, nullptr, kind_of) > with_attrs) {
    sentences.push_back(StrCat("Load a plugin that has ", has_excluded ? "the others" : "them",
                               " (--plugin), or feed their outputs so that they need not run"));
  }
  if (with_attrs > 0) sentences.emplace_back(kWayPastUnknownAttrs);
  return StrJoin(sentences, ". ");
}

}  // namespace graphrun
