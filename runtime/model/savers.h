// Restores and saves the models whose files do not describe a saver.
#ifndef GRAPHRUN_RUNTIME_MODEL_SAVERS_H_
#define GRAPHRUN_RUNTIME_MODEL_SAVERS_H_

#include <optional>
#include <vector>

#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/model/model.h"

namespace graphrun {

// Under this key, a checkpoint of TensorFlow 2 describes the objects that its tensors belong to.
inline constexpr char kObjectGraphKey[] = "_CHECKPOINTABLE_OBJECT_GRAPH";

// Of the savers that tf.train.Saver left in the graph, the first of those that restore the most.
std::optional<Saver> FindSaver(const Graph& graph);

// The graph's variables, each once.
std::vector<const Node*> VariableNodes(const Graph& graph);

// Gives each variable the tensor of its name, and warns of those that have none. It is an error if
// none has.
Status RestoreByName(const Model& model, const Checkpoint& checkpoint, Session& session,
                     const WarningHandler& warn);

// The variables that have a value, under their names.
StatusOr<std::vector<SavedSlice>> VariablesByName(const Model& model, Session& session);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_SAVERS_H_
