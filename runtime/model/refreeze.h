// Freezes a model that may have been frozen before.
#ifndef GRAPHRUN_RUNTIME_MODEL_REFREEZE_H_
#define GRAPHRUN_RUNTIME_MODEL_REFREEZE_H_

#include "runtime/model/freeze.h"

namespace graphrun {

// Freeze, after the variables and tables that fill themselves when first used have done so.
StatusOr<FrozenModel> FillAndFreeze(const Model& model, FreezeOptions options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_REFREEZE_H_
