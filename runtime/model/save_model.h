// Writes a whole model again, with the variables that a session has now.
#ifndef GRAPHRUN_RUNTIME_MODEL_SAVE_MODEL_H_
#define GRAPHRUN_RUNTIME_MODEL_SAVE_MODEL_H_

#include <map>
#include <string>

#include "runtime/model/model.h"

namespace graphrun {

// New values for Const nodes, by their names.
using ConstantValues = std::map<std::string, Tensor>;

// Writes a SavedModel to a new or empty folder, whole or not at all. A SavedModel keeps its graphs,
// functions and assets. A model of another kind is frozen, and needs to have a signature. No run
// may change variables meanwhile.
Status SaveModel(const Model& model, Session& session, const std::string& folder,
                 const ConstantValues& constants = {});

// Finds what would make SaveModel fail, before the work that would be lost to it.
Status CheckModelCanBeSaved(const Model& model, Session& session, const std::string& folder);

// A binary GraphDef that needs no other file, with all that the model's signatures name. A graph
// without state keeps all its nodes.
StatusOr<std::string> FrozenGraphDef(const Model& model, const Session& session,
                                     const ConstantValues& constants = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_SAVE_MODEL_H_
