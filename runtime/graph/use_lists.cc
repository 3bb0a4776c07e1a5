#include "runtime/graph/use_lists.h"

#include <algorithm>

namespace graphrun {

UseLists::UseLists(const Graph& graph) : entries_(graph.num_nodes()) {
  for (const Node* node : graph.nodes()) AddEdgesInto(*node);
}

void UseLists::Add(Use use) {
  auto& uses = entries_[use.node->source(use.input)->id()].uses;
  entries_[use.node->id()].positions[use.input] = static_cast<int>(uses.size());
  uses.push_back(use);
}

void UseLists::Remove(Use use) {
  auto& uses = entries_[use.node->source(use.input)->id()].uses;
  const int position = entries_[use.node->id()].positions[use.input];
  const Use moved = uses[position] = uses.back();
  entries_[moved.node->id()].positions[moved.input] = position;
  uses.pop_back();
}

void UseLists::AddEdgesInto(const Node& node) {
  int last = node.id();
  for (int i = 0; i < node.num_sources(); ++i) last = std::max(last, node.source(i)->id());
  if (last >= std::ssize(entries_)) entries_.resize(last + 1);
  entries_[node.id()].positions.resize(node.num_sources());
  for (int i = 0; i < node.num_sources(); ++i) Add({&node, i});
}

void UseLists::RemoveEdgesInto(const Node& node) {
  for (int i = 0; i < node.num_sources(); ++i) Remove({&node, i});
}

}  // namespace graphrun
