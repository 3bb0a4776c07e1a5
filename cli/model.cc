#include "cli/model.h"

#include "cli/console.h"
#include "runtime/graph/import.h"
#include "runtime/registry/plugin.h"

namespace graphrun::cli {

StatusOr<Model> LoadModel(const ModelFlags& flags) {
  for (const std::string& plugin : flags.plugins) TF_RETURN_IF_ERROR(LoadPlugin(plugin));
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Read(flags.path));
  TF_ASSIGN_OR_RETURN(Graph graph,
                      ImportGraph(file, {.strict = flags.strict, .warn = ReportWarning}));
  return Model{file.encoding(), std::make_shared<const Graph>(std::move(graph))};
}

}  // namespace graphrun::cli
