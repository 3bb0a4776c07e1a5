// Loads the model that a command is about.
#ifndef GRAPHRUN_CLI_MODEL_H_
#define GRAPHRUN_CLI_MODEL_H_

#include <memory>

#include "cli/commands.h"
#include "runtime/graph/graph.h"
#include "runtime/io/graph_file.h"

namespace graphrun::cli {

struct Model {
  GraphFile::Encoding encoding;
  std::shared_ptr<const Graph> graph;
};

// Loads the plugins first. Reports the model's forgiven faults as warnings.
StatusOr<Model> LoadModel(const ModelFlags& flags);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_MODEL_H_
