// For tools that look tensors up in a model's graph. A session finds those in functions by itself.
#ifndef GRAPHRUN_RUNTIME_MODEL_INNER_TENSORS_H_
#define GRAPHRUN_RUNTIME_MODEL_INNER_TENSORS_H_

#include "runtime/model/model.h"

namespace graphrun {

// The model, with a graph in which these names can be looked up even if they lead into functions.
// See OpenFunctionsFor. The keys of signatures among them are passed over.
StatusOr<Model> WithTensors(Model model, std::vector<std::string> names);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_INNER_TENSORS_H_
