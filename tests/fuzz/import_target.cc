// Reads a graph, binary or text, infers its shapes, and writes it again.
#include "runtime/graph/export.h"
#include "runtime/graph/import.h"
#include "runtime/graph/infer_shapes.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/target.h"

namespace graphrun::fuzz {
namespace {

Status RunImport(std::string_view input) {
  const StatusOr<GraphFile> file = GraphFile::Parse(std::string(input));
  TF_RETURN_IF_ERROR(Checked(file.status()));
  const StatusOr<Graph> graph = ImportGraph(*file, {.warn = [](const std::string&) {}});
  TF_RETURN_IF_ERROR(Checked(graph.status()));
  const StatusOr<GraphShapes> shapes = InferShapes(*graph);
  TF_RETURN_IF_ERROR(Checked(shapes.status()));
  for (const Status& conflict : shapes->conflicts) Checked(conflict).IgnoreError();
  return Checked(ExportGraph(*graph).status());
}

std::vector<std::string> GraphSeeds() { return TestDataFiles({".pb", ".pbtxt"}); }

}  // namespace

const Target kImportTarget = {"import", RunImport, GraphSeeds, MutateMessage};

}  // namespace graphrun::fuzz
