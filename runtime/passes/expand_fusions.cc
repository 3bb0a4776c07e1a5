#include "runtime/graph/unfused.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// Nodes that several fusions took in are made once.
using ExpandedNodes = absl::flat_hash_map<std::pair<const NodeInfo*, std::vector<Output>>, Output>;

NodeInfoPtr UnderFreeName(const Graph& graph, const NodeInfoPtr& info) {
  if (graph.NodeNamed(info->name) == nullptr) return info;
  auto renamed = std::make_shared<NodeInfo>(*info);
  renamed->name = graph.UniqueName(info->name);
  return renamed;
}

// The fused node becomes its last member. Returns the nodes that it has become.
std::vector<const Node*> ExpandFusion(Rewriter* rewriter, const Node& fused,
                                      ExpandedNodes* expanded) {
  const NodeInfoPtr keeps_body = fused.info();
  const CallGraph& body = *UnfusedOf(*keeps_body);
  const Node& last = *body.results->input(0).node;
  const std::vector<Output> arguments = fused.inputs();
  // First, so that its name is free for the member that it came from.
  rewriter->Replace(
      fused,
      last.name() == fused.name() ? last.info() : UnderFreeName(rewriter->graph(), last.info()),
      arguments);

  std::vector<const Node*> members = {&fused};
  std::vector<Output> copies(body.graph.num_nodes());
  const auto copies_of_inputs = [&copies](const Node& node) {
    std::vector<Output> inputs;
    for (const Output input : node.inputs()) {
      const Output first = copies[input.node->id()];
      inputs.push_back({first.node, first.index + input.index});
    }
    return inputs;
  };
  for (const Node* node : body.graph.nodes()) {
    std::vector<Output> inputs = copies_of_inputs(*node);
    if (node == &last) {
      rewriter->Replace(fused, fused.info(), std::move(inputs));
      break;
    }
    if (FeedIndex(*node) >= 0) {
      copies[node->id()] = arguments[FeedIndex(*node)];
      continue;
    }
    // What waits for the fusion's control inputs may be dead where another fusion is not.
    const bool waits = node->constant() == nullptr && !fused.control_inputs().empty();
    Output unshared;
    Output& copy = waits ? unshared : (*expanded)[{node->info().get(), inputs}];
    if (copy.node == nullptr) {
      members.push_back(rewriter->Add(UnderFreeName(rewriter->graph(), node->info()), inputs,
                                      waits ? fused.control_inputs() : std::vector<const Node*>(),
                                      node->requested_device()));
      copy = members.back()->output(0);
    }
    copies[node->id()] = copy;
  }
  // The last member has no copy, so the readers of output 0 stay as they are.
  rewriter->Redirect(fused, copies_of_inputs(*body.results));
  return members;
}

}  // namespace

Status ExpandFusions(Rewriter* rewriter, absl::FunctionRef<bool(const Node&)> lacks_kernel) {
  ExpandedNodes expanded;
  std::vector<NodeInfoPtr> fused_infos;  // They own the keys of `expanded`.
  return rewriter->Sweep([&](const Node& outermost) {
    for (std::vector<const Node*> pending = {&outermost}; !pending.empty();) {
      const Node& node = *pending.back();
      pending.pop_back();
      if (UnfusedOf(*node.info()) == nullptr || !lacks_kernel(node)) continue;
      fused_infos.push_back(node.info());
      for (const Node* member : ExpandFusion(rewriter, node, &expanded)) pending.push_back(member);
    }
    return OkStatus();
  });
}

}  // namespace graphrun
