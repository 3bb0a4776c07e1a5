// Questions about a node for the code that looks for a pattern in a graph.
#ifndef GRAPHRUN_RUNTIME_GRAPH_OP_PATTERNS_H_
#define GRAPHRUN_RUNTIME_GRAPH_OP_PATTERNS_H_

#include <string_view>

#include "runtime/graph/graph.h"

namespace graphrun {

// What an element-wise op computes, such as "Add" for both Add and AddV2. Empty for any other.
inline std::string_view FormulaOfNode(const Node& node) {
  const auto* elementwise = node.trait<trait::Elementwise>();
  return elementwise == nullptr ? std::string_view() : elementwise->formula;
}

bool RestoresCheckpoint(const Node& node);

// Whether the outputs hold the elements of this input, at most chosen, rearranged or converted.
bool PassesOnInput(const Node& node, int input);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_OP_PATTERNS_H_
