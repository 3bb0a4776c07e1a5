// Turns a model of any kind into one GraphDef that needs no other file and no initialisation.
#ifndef GRAPHRUN_RUNTIME_MODEL_FREEZE_H_
#define GRAPHRUN_RUNTIME_MODEL_FREEZE_H_

#include <string>
#include <vector>

#include "runtime/model/model.h"

namespace graphrun {

struct FreezeOptions {
  // Tensors of the graph. The result has what the outputs need, and the inputs.
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;  // One that is not a placeholder is replaced by one.

  std::vector<std::string> targets;  // Nodes to keep for their effects.
  std::vector<std::string> inits;    // Nodes to run first, each alone, after the model's own.

  SessionOptions session;
  RunOptions run;
  WarningHandler warn;
};

struct FrozenModel {
  std::string graph_def;  // Binary.

  // What the inputs and outputs are called in it. That is as before, except for an input that is
  // one of several outputs of a node.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  int constants = 0;  // The variables that became constants.

  // The variables that the graph may write, and its tables. These stay, and take the contents that
  // they have now when they are first used.
  std::vector<std::string> state;
};

// Restores the model in a session of its own. Calls are inlined, and devices and annotations are
// dropped, but custom gradients stay.
StatusOr<FrozenModel> Freeze(const Model& model, const FreezeOptions& options);

// The same, with the state that a session of the model has now. `options.session` is not used.
StatusOr<FrozenModel> Freeze(const Model& model, const Session& session,
                             const FreezeOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_FREEZE_H_
