#include "runtime/graph/verify_graph.h"

namespace graphrun {
namespace {

Status VerifyNode(const Node& node) {
  for (int i = 0; i < node.num_sources(); ++i) {
    const Node& source = *node.source(i);
    if (source.id() >= node.id() && !IsBackEdge(source, node)) {
      return errors::Internal("it comes before ", source, ", which it needs");
    }
  }
  if (!node.is_known()) return OkStatus();
  const DataTypeVector& types = node.info()->input_types;
  if (std::ssize(types) != node.num_inputs()) {
    return errors::Internal("it takes ", types.size(), " inputs, but has ", node.num_inputs());
  }
  for (int i = 0; i < node.num_inputs(); ++i) {
    const Output input = node.input(i);
    // Freezing and feeding put plain tensors on edges that are typed as refs.
    if (!input.node->is_known() || BaseType(input.dtype()) == BaseType(types[i])) continue;
    return errors::Internal("input ", i, " must be ", types[i], ", but '", input.name(), "' is ",
                            input.dtype());
  }
  return OkStatus();
}

}  // namespace

Status VerifyGraph(const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    TF_RETURN_IF_ERROR(errors::WithContext(VerifyNode(*node), "a rewrite has broken ", *node));
  }
  return OkStatus();
}

}  // namespace graphrun
