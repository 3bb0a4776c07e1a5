// Makes a session ready for its first real call.
#ifndef GRAPHRUN_RUNTIME_INSPECT_WARM_UP_H_
#define GRAPHRUN_RUNTIME_INSPECT_WARM_UP_H_

#include "runtime/model/model.h"

namespace graphrun {

// False only if running it cannot be told afterwards: it writes no variable, table or file, draws
// no random number and prints nothing.
bool MayHaveEffects(const Model& model, const Signature& signature);

// Finds, without running it, that an op is missing or that a SavedModel has lost its variables.
Status CheckRunnable(const Model& model, Session& session, const Signature& signature);

// Runs it on made-up inputs, which plans it and packs its weights, unless it may have effects. It
// is no error that the model refuses those inputs, or that time runs out.
Status WarmUp(const Model& model, Session& session, const Signature& signature,
              const RunOptions& options = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_WARM_UP_H_
