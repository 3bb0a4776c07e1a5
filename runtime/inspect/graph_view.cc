#include "runtime/inspect/graph_view.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

// The list attr in which a dataset or queue op describes its outputs, if it covers this one.
const AttrValue* OutputDescriptions(Output tensor, Words names, AttrKind kind) {
  if (!IsPipelineEnd(*tensor.node)) return nullptr;
  for (const std::string_view name : names) {
    const AttrValue* list = FindAttr(*tensor.node, name, kind, /*is_list=*/true);
    if (list != nullptr && static_cast<size_t>(tensor.index) < list->size()) return list;
  }
  return nullptr;
}

}  // namespace

StatusOr<GraphView> GraphView::Of(const Graph& graph) {
  TF_ASSIGN_OR_RETURN(GraphShapes shapes, InferShapes(graph));
  return GraphView(graph, std::move(shapes));
}

GraphView::GraphView(const Graph& graph, GraphShapes shapes)
    : graph_(&graph), shapes_(std::move(shapes)), uses_(graph) {}

std::vector<Use> GraphView::Uses(const Node& node) const {
  std::vector<Use> uses;
  for (const Use& use : Edges(node)) {
    if (!use.is_control()) uses.push_back(use);
  }
  return uses;
}

std::vector<const Node*> GraphView::Waiters(const Node& node) const {
  std::vector<const Node*> waiters;
  for (const Use& use : Edges(node)) {
    if (use.is_control()) waiters.push_back(use.node);
  }
  return waiters;
}

std::vector<Use> GraphView::Uses(Output tensor) const {
  std::vector<Use> uses = Uses(*tensor.node);
  std::erase_if(uses, [&](const Use& use) { return use.tensor() != tensor; });
  return uses;
}

DataType GraphView::Dtype(Output tensor) const {
  if (tensor.index < tensor.node->num_outputs() && tensor.dtype() != DT_INVALID) {
    return BaseType(tensor.dtype());
  }
  const AttrValue* types =
      OutputDescriptions(tensor, {"output_types", "component_types"}, AttrKind::kType);
  return types != nullptr ? BaseType(types->types()[tensor.index]) : DT_INVALID;
}

PartialTensorShape GraphView::Shape(Output tensor) const {
  PartialTensorShape shape = shapes_.Of(tensor);
  if (!shape.unknown_rank()) return shape;
  const AttrValue* shapes = OutputDescriptions(tensor, {"output_shapes"}, AttrKind::kShape);
  return shapes != nullptr ? shapes->shapes()[tensor.index] : shape;
}

const GraphView::Body* GraphView::BodyOf(const NameAttrList& function, const Node& caller) const {
  const auto loaded = graphrun::BodyOf(function, caller.functions());
  if (!loaded.ok()) return nullptr;
  const CallGraph& call = **loaded;
  if (const auto found = bodies_.find(&call); found != bodies_.end()) return &found->second;
  Body body{*loaded, UseLists(call.graph), std::vector<const Node*>(call.feed_types.size())};
  for (const Node* node : call.graph.nodes()) {
    if (const int index = FeedIndex(*node); index >= 0) body.arguments[index] = node;
  }
  return &bodies_.emplace(&call, std::move(body)).first->second;
}

bool Mentions(std::string_view name, Words words) {
  const std::string lower = absl::AsciiStrToLower({name.data(), name.size()});
  return std::ranges::any_of(
      words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

const AttrValue* FindAttr(const Node& node, std::string_view name, AttrKind kind, bool is_list) {
  const AttrValue* value = node.attrs().Find(name);
  return value != nullptr && value->Is(kind, is_list) ? value : nullptr;
}

}  // namespace graphrun
