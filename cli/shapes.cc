// graphrun shapes
#include "absl/container/flat_hash_set.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"

namespace graphrun::cli {
namespace {

constexpr char kShapesFooter[] = R"(Exits with status 1 if the shapes contradict each other.

Examples:
  graphrun shapes model.pb
  graphrun shapes model.pb --shape x=1,224,224,3 --json)";

std::vector<ListedTensor> ListTensors(const Graph& graph, const GraphShapes& shapes,
                                      const ShapeOverrides& given) {
  std::vector<ListedTensor> tensors;
  for (const Node* node : graph.nodes()) {
    for (int i = 0; i < node->num_outputs(); ++i) {
      const Output tensor = node->output(i);
      tensors.push_back({tensor.name(), node->op(), tensor.dtype(), shapes.Of(tensor)});
    }
  }
  absl::flat_hash_set<std::string> listed;
  for (ListedTensor& inner : InferShapesInFunctions(graph, given)) {
    if (TensorNamed(graph, inner.name).node != nullptr || !listed.insert(inner.name).second)
      continue;
    tensors.push_back(std::move(inner));
  }
  return tensors;
}

std::string ShapesText(const std::vector<ListedTensor>& tensors) {
  std::vector<std::vector<std::string>> rows;
  for (const ListedTensor& tensor : tensors) {
    rows.push_back(
        {Escaped(tensor.name), Escaped(tensor.op), FormatType(tensor.dtype, tensor.shape)});
  }
  return FormatTable(rows);
}

Status DoShapes(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(const Model model, LoadModelFor(flags));
  const Graph& graph = *model.graph;
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  TF_ASSIGN_OR_RETURN(const ShapeOverrides given, ResolveShapes(names, flags.shapes));
  TF_ASSIGN_OR_RETURN(const GraphShapes shapes, InferShapes(graph, given));
  const std::vector<ListedTensor> tensors = ListTensors(graph, shapes, given);
  TF_RETURN_IF_ERROR(Print(flags.json ? ShapesJson(tensors) : ShapesText(tensors)));

  for (const std::string& hint : shapes.stale_hints) ReportWarning(hint);
  if (shapes.conflicts.empty()) return OkStatus();
  for (size_t i = 0; i + 1 < shapes.conflicts.size(); ++i) ReportError(shapes.conflicts[i]);
  return shapes.conflicts.back();
}

void DeclareShapes(FlagSet& set, Flags& flags) {
  AddShapeFlag(set, flags, "Assume a shape; '?' is an unknown size");
  AddJsonFlag(set, flags.json);
  AddModelFlags(set, flags);
}

}  // namespace

const Command kShapes = {"shapes", "Infer the shape of every tensor", kShapesFooter,
                         Bind<Flags, DeclareShapes, DoShapes>};

}  // namespace graphrun::cli
