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

constexpr std::string_view kSummaryWriters = "summary writers";

constexpr ExcludedOps kExcludedOps[] = {
    {"TPU, collective and distributed ops",
     "export the model for one CPU",
     {"TPU", "Infeed", "Outfeed", "Collective", "Nccl", "CrossReplica", "AllToAll", "DataService",
      "MultiDeviceIterator", "RemoteCall"}},
    {"readers and staging areas",
     "read the data with tf.data, or outside the graph",
     {"Reader", "Barrier", "Stage", "Unstage", "RecordInput"}},
    {kSummaryWriters, "leave them out of the fetches and targets", {"Summary"}},
    {"Python callbacks",
     "compute that part with ops, or outside the graph",
     {"PyFunc", "GeneratorDataset"}},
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

// No file or literal gives a handle, a dataset or a list.
bool CanBeFed(Output tensor) {
  const DataType dtype = tensor.dtype();
  return dtype != DT_INVALID && dtype != DT_RESOURCE && dtype != DT_VARIANT && !IsRefType(dtype);
}

// By node id: whether it is missing, calls what is, or takes from such a node what cannot be fed.
std::vector<bool> FindStuckNodes(const Graph& graph, const std::vector<const Node*>& needed,
                                 const std::vector<MissingOp>& missing) {
  absl::flat_hash_set<const Node*> lacking;
  for (const MissingOp& op : missing) lacking.insert(op.nodes.begin(), op.nodes.end());
  absl::flat_hash_map<Fingerprint, bool> calls_lacking;  // Calls of one function share an answer.
  std::vector<bool> is_stuck(graph.num_nodes());
  for (const Node* node : needed) {
    bool stuck = lacking.contains(node);
    for (const Output input : node->inputs()) {
      stuck |= is_stuck[input.node->id()] && !CanBeFed(input);
    }
    if (!stuck && node->runs_functions()) {
      const auto [entry, is_new] = calls_lacking.try_emplace(node->attrs().fingerprint());
      if (is_new) entry->second = !FindMissingOps({node}).empty();
      stuck = entry->second;
    }
    is_stuck[node->id()] = stuck;
  }
  return is_stuck;
}

// The tensors that, once fed, leave the run nothing that is missing and something to compute. None
// if there are no such tensors.
std::set<std::string> TensorsToFeed(const Graph& graph, Endpoints endpoints,
                                    const std::vector<MissingOp>& missing) {
  const absl::flat_hash_set<Output> given(endpoints.feeds.begin(), endpoints.feeds.end());
  const std::vector<const Node*> needed = NeededNodes(graph, endpoints);
  const std::vector<bool> is_stuck = FindStuckNodes(graph, needed, missing);
  const auto needs_feed = [&](Output x) { return is_stuck[x.node->id()] && !given.contains(x); };
  if (std::ranges::any_of(endpoints.fetches, needs_feed)) return {};
  for (const Node* node : needed) {
    if (is_stuck[node->id()]) continue;
    std::ranges::copy_if(node->inputs(), std::back_inserter(endpoints.feeds), needs_feed);
  }

  std::set<std::string> names;
  for (const Node* node : NeededNodes(graph, endpoints)) {
    if (is_stuck[node->id()]) return {};
    for (const Output input : node->inputs()) {
      if (!needs_feed(input)) continue;
      const ExcludedOps* excluded = FindExcluded(*input.node);
      if (excluded != nullptr && excluded->kind == kSummaryWriters) return {};  // Not worth it.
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
  const auto with_attrs = std::ranges::count(missing, true, &MissingOp::lacks_attr);
  if (std::ranges::count(missing, nullptr, kind_of) > with_attrs) {
    sentences.push_back(StrCat("Load a plugin that has ", sentences.empty() ? "them" : "the others",
                               " (--plugin)"));
  }
  if (with_attrs > 0) sentences.emplace_back(kWayPastUnknownAttrs);
  if (const auto names = TensorsToFeed(graph, endpoints, missing); !names.empty()) {
    sentences.push_back(StrCat("To get past them, feed '", StrJoin(names, "', '"), "' (--feed)"));
  }
  return StrJoin(sentences, ". ");
}

}  // namespace graphrun
