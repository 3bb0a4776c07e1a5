// Loads the model that a command is about.
#ifndef GRAPHRUN_CLI_MODEL_H_
#define GRAPHRUN_CLI_MODEL_H_

#include "cli/flags.h"
#include "runtime/model/model.h"

namespace graphrun::cli {

Status LoadPlugins(const std::vector<std::string>& paths);

LoadOptions LoadOptionsOf(const ModelFlags& flags);

// Loads the plugins first. Reports the model's forgiven faults as warnings.
StatusOr<Model> LoadModel(const ModelFlags& flags, DeviceKind device = DeviceKind::kCpu);

// The names of the tensors and nodes that the flags feed, fetch or run.
std::vector<std::string> NamesIn(const Flags& flags);

// The same as LoadModel, but the graph has those even if they are inside functions.
StatusOr<Model> LoadModelFor(const Flags& flags, DeviceKind device = DeviceKind::kCpu);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_MODEL_H_
