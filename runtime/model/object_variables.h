// Gives the variables of a TensorFlow 2 SavedModel what its object graph says they have, also where
// the graph's own saver misses them.
#ifndef GRAPHRUN_RUNTIME_MODEL_OBJECT_VARIABLES_H_
#define GRAPHRUN_RUNTIME_MODEL_OBJECT_VARIABLES_H_

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/model/model.h"

namespace graphrun {

// Makes all nodes that stand for one object share a variable, and sets the model's
// `object_variables`. `graph` is the model's, which nobody has seen yet.
void TieObjectVariables(Model& model, Graph& graph);

// The shared names of the variables that a checkpoint of the model holds.
absl::flat_hash_set<std::string> NamesOfSavedVariables(const Model& model);

// Assigns those that the saver misses, as far as the checkpoint has them. Gives their number.
StatusOr<int> RestoreObjectVariables(const Model& model, const Checkpoint& checkpoint,
                                     Session& session);

// The values of those that the saver misses, under their keys. Without a saver, the checkpoint's
// own description of the objects goes with them.
StatusOr<std::vector<SavedSlice>> ObjectVariablesToSave(const Model& model, Session& session);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_OBJECT_VARIABLES_H_
