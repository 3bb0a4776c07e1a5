// The shapes of all tensors of a graph.
#ifndef GRAPHRUN_RUNTIME_GRAPH_INFER_SHAPES_H_
#define GRAPHRUN_RUNTIME_GRAPH_INFER_SHAPES_H_

#include <string>
#include <utility>
#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

// The attr in which some producers saved the shapes that they had inferred.
inline constexpr std::string_view kOutputShapesAttr = "_output_shapes";

struct GraphShapes {
  // Unknown for an output that the node is not known to have.
  PartialTensorShape Of(Output tensor) const;

  std::vector<std::vector<PartialTensorShape>> by_node;  // By node id, then by output.

  // An error for each node outside any branch whose inputs contradict each other, in the graph's
  // order. Its outputs are left unknown.
  std::vector<Status> conflicts;
  std::vector<const Node*> conflicting_nodes;  // One for each of those.

  // A sentence for each `_output_shapes` hint that contradicts inference, and was ignored.
  std::vector<std::string> stale_hints;
};

// For people and tools to read. Shapes are followed through loops, functions, lists and handles.
//
// `given` fixes the shapes of some tensors, as feeding them would; it is an error for one to
// contradict a placeholder's declaration. Only without any are the graph's `_output_shapes` hints
// used, since they were saved for the original inputs.
StatusOr<GraphShapes> InferShapes(
    const Graph& graph, const std::vector<std::pair<Output, PartialTensorShape>>& given = {});

struct ListedTensor {
  std::string name;  // With its path of calls, as in "call/inner/MatMul:0".
  std::string op;
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;
};

// The tensors of the functions that the graph's nodes run, once for each place of call. Their
// results are named as the outputs of that place, so a name may come twice. InferShapes
// must have accepted `given`.
std::vector<ListedTensor> InferShapesInFunctions(
    const Graph& graph, const std::vector<std::pair<Output, PartialTensorShape>>& given = {});

// For a run to rely on: it trusts neither hints nor the shapes that variables declare.
GraphShapes InferCertainShapes(const Graph& graph);

// The first of its conflicts, if it has any.
Status CheckCertainShapes(const Graph& graph);

// The stale hints that show without looking into loops and functions, which keeps loading quick.
std::vector<std::string> FindStaleHints(const Graph& graph);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_INFER_SHAPES_H_
