// graphrun shapes
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"

namespace graphrun::cli {
namespace {

std::string ShapesText(const Graph& graph, const GraphShapes& shapes) {
  std::vector<std::vector<std::string>> rows;
  for (const Node* node : graph.nodes()) {
    for (int i = 0; i < node->num_outputs(); ++i) {
      const Output tensor = node->output(i);
      rows.push_back({Escaped(tensor.name()), Escaped(node->op()),
                      FormatType(tensor.dtype(), shapes.Of(tensor))});
    }
  }
  return FormatTable(rows);
}

}  // namespace

Status Shapes(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model));
  const Graph& graph = *model.graph;
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  TF_ASSIGN_OR_RETURN(const ShapeOverrides given, ResolveShapes(names, flags.shapes));
  TF_ASSIGN_OR_RETURN(const GraphShapes shapes, InferShapes(graph, given));
  TF_RETURN_IF_ERROR(Print(flags.json ? ShapesJson(graph, shapes) : ShapesText(graph, shapes)));

  for (const std::string& hint : shapes.stale_hints) ReportWarning(hint);
  if (shapes.conflicts.empty()) return OkStatus();
  for (size_t i = 0; i + 1 < shapes.conflicts.size(); ++i) ReportError(shapes.conflicts[i]);
  return shapes.conflicts.back();
}

}  // namespace graphrun::cli
