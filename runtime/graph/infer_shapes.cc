#include "runtime/graph/infer_shapes.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/shape_refiner.h"

namespace graphrun {
namespace {

using GivenShapes =
    absl::flat_hash_map<const Node*, std::vector<std::pair<int, PartialTensorShape>>>;

// How many conditionals and loops are open around the outputs of each node. A Switch opens one; a
// conditional's Merge or a loop's Exit closes it.
std::vector<int> BranchDepths(const Graph& graph) {
  std::vector<int> depths(graph.num_nodes());
  for (const Node* node : graph.nodes()) {
    int depth = 0;
    bool has_back_edge = false;
    for (const Output input : node->inputs()) {
      has_back_edge |= IsBackEdge(*input.node, *node);
      depth = std::max(depth, depths[input.node->id()]);
    }
    for (const Node* input : node->control_inputs()) depth = std::max(depth, depths[input->id()]);
    const ControlFlow role = node->control_flow();
    if (role == ControlFlow::kSwitch) ++depth;
    if (role == ControlFlow::kExit || (role == ControlFlow::kMerge && !has_back_edge)) --depth;
    depths[node->id()] = std::max(depth, 0);
  }
  return depths;
}

void ApplyHints(const Node& node, ShapeRefiner* refiner, std::vector<std::string>* stale) {
  const AttrValue* hints = node.attrs().Find(kOutputShapesAttr);
  if (hints == nullptr) return;
  if (!hints->Is(AttrKind::kShape, true) || std::ssize(*hints) < node.num_outputs()) {
    stale->push_back(StrCat(node, " lacks a valid shape for some outputs"));
    return;
  }
  for (int i = 0; i < node.num_outputs(); ++i) {
    const Output output = node.output(i);
    if (refiner->Refine(output, hints->shapes()[i])) continue;
    stale->push_back(StrCat("'", output.name(), "' is saved as ", hints->shapes()[i], " but is ",
                            refiner->ShapeOf(output)));
  }
}

GraphShapes Infer(const Graph& graph, ShapeRefiner::Variables variables, bool use_hints,
                  const GivenShapes& given) {
  const std::vector<int> depths = BranchDepths(graph);
  ShapeRefiner refiner(graph.producer_version(), variables);
  GraphShapes result;
  for (const Node* node : graph.nodes()) {
    const Status status = refiner.Infer(*node);
    if (!status.ok() && depths[node->id()] == 0) result.conflicts.push_back(status);
    if (use_hints) ApplyHints(*node, &refiner, &result.stale_hints);
    if (const auto found = given.find(node); found != given.end()) {
      for (const auto& [index, shape] : found->second) {
        refiner.Override(node->output(index), shape);
        if (index == 0 && node->num_outputs() > 0) {
          refiner.Refine(node->output(0), DeclaredShape(graph, *node));
        }
      }
    }
    std::vector<PartialTensorShape>& shapes = result.by_node.emplace_back();
    for (int i = 0; i < node->num_outputs(); ++i)
      shapes.push_back(refiner.ShapeOf(node->output(i)));
  }
  return result;
}

}  // namespace

PartialTensorShape GraphShapes::Of(Output tensor) const {
  const std::vector<PartialTensorShape>& shapes = by_node.at(tensor.node->id());
  return tensor.index < std::ssize(shapes) ? shapes[tensor.index] : PartialTensorShape();
}

StatusOr<GraphShapes> InferShapes(const Graph& graph,
                                  const std::vector<std::pair<Output, PartialTensorShape>>& given) {
  GivenShapes by_node;
  for (const auto& [tensor, shape] : given) {
    const PartialTensorShape declared = DeclaredShape(graph, *tensor.node);
    if (!declared.IsCompatibleWith(shape)) {
      return errors::InvalidArgument("'", tensor.name(), "' is declared with shape ", declared,
                                     ", which ", shape, " does not fit");
    }
    by_node[tensor.node].emplace_back(tensor.index, shape);
  }
  return Infer(graph, ShapeRefiner::Variables::kAsDeclared, /*use_hints=*/given.empty(), by_node);
}

GraphShapes InferCertainShapes(const Graph& graph) {
  return Infer(graph, ShapeRefiner::Variables::kUnknown, /*use_hints=*/false, {});
}

}  // namespace graphrun
