// Looks up the tensor names that a file holds.
#ifndef GRAPHRUN_RUNTIME_GRAPH_TENSOR_NAMED_H_
#define GRAPHRUN_RUNTIME_GRAPH_TENSOR_NAMED_H_

#include <string_view>

#include "runtime/graph/graph.h"
#include "runtime/graph/names.h"

namespace graphrun {

// As Graph::FindTensor, but with a null node where there is none. It takes constant time even
// then, since it does not search the graph for similar names.
inline Output TensorNamed(const Graph& graph, std::string_view name) {
  const TensorName parsed = ParseTensorName(name);
  const Node* node = graph.NodeNamed(parsed.node);
  if (node == nullptr || (node->is_known() && parsed.index >= node->num_outputs())) return {};
  return node->output(parsed.index);
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_TENSOR_NAMED_H_
