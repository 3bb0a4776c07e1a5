#include "runtime/graph/infer_shapes.h"

#include <algorithm>

#include "runtime/graph/dependencies.h"
#include "runtime/graph/graph_inference.h"

namespace graphrun {
namespace {

constexpr GraphInference::Options kCertain = {.variables = ShapeRefiner::Variables::kUnknown};

// How many conditionals and loops are open around the outputs of each node. A Switch opens one; a
// conditional's Merge or a loop's Exit closes it.
std::vector<int> BranchDepths(const Graph& graph) {
  std::vector<int> depths(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    int depth = 0;
    for (const Output input : node->inputs()) depth = std::max(depth, depths[input.node->id()]);
    for (const Node* input : node->control_inputs()) depth = std::max(depth, depths[input->id()]);
    const ControlFlow role = node->control_flow();
    if (role == ControlFlow::kSwitch) ++depth;
    if (role == ControlFlow::kExit || (role == ControlFlow::kMerge && !IsLoopVariable(*node)))
      --depth;
    depths[node->id()] = std::max(depth, 0);
  }
  return depths;
}

void AddConflicts(const Graph& graph, const GraphInference& inference, GraphShapes* shapes) {
  if (inference.failures().empty()) return;
  const std::vector<int> depths = BranchDepths(graph);
  for (const auto& [node, status] : inference.failures()) {
    if (depths[node->id()] != 0) continue;
    shapes->conflicts.push_back(status);
    shapes->conflicting_nodes.push_back(node);
  }
}

GraphShapes ShapesFrom(const Graph& graph, const GraphInference::Options& options,
                       GraphInference::GivenShapes given = {}) {
  GraphInference inference(graph, options);
  inference.Run(std::move(given), {});
  GraphShapes result{.stale_hints = inference.stale_hints()};
  for (const Node* node : graph.nodes()) {
    std::vector<PartialTensorShape>& shapes = result.by_node.emplace_back();
    for (int i = 0; i < node->num_outputs(); ++i) {
      shapes.push_back(inference.refiner().ShapeOf(node->output(i)));
    }
  }
  AddConflicts(graph, inference, &result);
  return result;
}

}  // namespace

PartialTensorShape GraphShapes::Of(Output tensor) const {
  const std::vector<PartialTensorShape>& shapes = by_node.at(tensor.node->id());
  return tensor.index < std::ssize(shapes) ? shapes[tensor.index] : PartialTensorShape();
}

StatusOr<GraphShapes> InferShapes(const Graph& graph,
                                  const std::vector<std::pair<Output, PartialTensorShape>>& given) {
  GraphInference::GivenShapes by_node;
  for (const auto& [tensor, shape] : given) {
    const PartialTensorShape declared = DeclaredShape(graph, *tensor.node);
    if (!declared.IsCompatibleWith(shape)) {
      return errors::InvalidArgument("'", tensor.name(), "' is declared with shape ", declared,
                                     ", which ", shape, " does not fit");
    }
    by_node[tensor.node].emplace_back(tensor.index, shape);
  }
  return ShapesFrom(graph, {.uses_hints = given.empty(), .follows_control_flow = true},
                    std::move(by_node));
}

std::vector<ListedTensor> InferShapesInFunctions(
    const Graph& graph, const std::vector<std::pair<Output, PartialTensorShape>>& given) {
  GraphInference::GivenShapes by_node;
  for (const auto& [tensor, shape] : given) by_node[tensor.node].emplace_back(tensor.index, shape);
  GraphInference inference(graph, {.uses_hints = given.empty(), .follows_control_flow = true});
  inference.Run(std::move(by_node), {});
  std::vector<ListedTensor> tensors;
  inference.VisitFunctions(
      [&](const std::string& scope, const CallGraph& body, ShapeRefiner& shapes) {
        const auto list = [&](const std::string& node, int index, const std::string& op,
                              Output tensor) {
          tensors.push_back({StrCat(node, ":", index), op, tensor.dtype(), shapes.ShapeOf(tensor)});
        };
        for (const Node* node : body.graph.nodes()) {
          if (const int argument = FeedIndex(*node); argument >= 0) {
            list(StrCat(scope, "/argument_", argument), 0, "Identity", node->output(0));
          } else if (node != body.results) {
            for (int i = 0; i < node->num_outputs(); ++i) {
              list(StrCat(scope, "/", node->name()), i, node->op(), node->output(i));
            }
          }
        }
        for (int i = 0; i < body.results->num_inputs(); ++i) {
          list(scope, i, "IdentityN", body.results->input(i));
        }
      });
  return tensors;
}

GraphShapes InferCertainShapes(const Graph& graph) { return ShapesFrom(graph, kCertain); }

Status CheckCertainShapes(const Graph& graph) {
  GraphInference inference(graph, kCertain);
  inference.Run({}, {});
  GraphShapes shapes;
  AddConflicts(graph, inference, &shapes);
  return shapes.conflicts.empty() ? OkStatus() : shapes.conflicts.front();
}

std::vector<std::string> FindStaleHints(const Graph& graph) {
  return ShapesFrom(graph, {.uses_hints = true}).stale_hints;
}

}  // namespace graphrun
