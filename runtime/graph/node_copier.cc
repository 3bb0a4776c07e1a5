#include "runtime/graph/node_copier.h"

namespace graphrun {

void NodeCopier::Copy(absl::Span<const Node* const> nodes) {
  nodes_.reserve(nodes_.size() + nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    constexpr size_t kAhead = 8;  // The table of a large graph is far larger than the cache.
    if (i + kAhead < nodes.size()) nodes_.prefetch(nodes[i + kAhead]);
    const Node* node = nodes[i];
    const Node* copy =
        destination_->AddNode(InScope(node->info()), CopiesOf(node->inputs()),
                              CopiesOf(node->control_inputs()), node->requested_device());
    nodes_[node] = copy;
  }
  for (const Node* node : nodes) {
    if (node->control_flow() != ControlFlow::kMerge) continue;
    for (int i = 0; i < node->num_inputs(); ++i) {
      if (!IsBackEdge(*node->input(i).node, *node)) continue;
      destination_->SetInput(CopyOf(node), i, CopyOf(node->input(i)));
    }
  }
}

Output NodeCopier::CopyOf(Output tensor) const {
  const auto found = tensors_.find(tensor);
  return found != tensors_.end() ? found->second : Output{CopyOf(tensor.node), tensor.index};
}

const Node* NodeCopier::CopyOf(const Node* node) const {
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? nullptr : found->second;
}

std::vector<Output> NodeCopier::CopiesOf(const std::vector<Output>& tensors) const {
  std::vector<Output> copies;
  copies.reserve(tensors.size());
  for (const Output tensor : tensors) copies.push_back(CopyOf(tensor));
  return copies;
}

std::vector<const Node*> NodeCopier::CopiesOf(const std::vector<const Node*>& nodes) const {
  std::vector<const Node*> copies;
  for (const Node* node : nodes) {
    if (const Node* copy = CopyOf(node)) copies.push_back(copy);
  }
  return copies;
}

NodeInfoPtr NodeCopier::InScope(const NodeInfoPtr& info) const {
  if (scope_.empty()) return info;
  auto renamed = std::make_shared<NodeInfo>(*info);
  renamed->name = destination_->UniqueName(StrCat(scope_, "/", info->name));
  return renamed;
}

}  // namespace graphrun
