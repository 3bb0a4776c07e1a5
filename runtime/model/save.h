// What SaveCheckpoint writes, for those who write more than a checkpoint.
#ifndef GRAPHRUN_RUNTIME_MODEL_SAVE_H_
#define GRAPHRUN_RUNTIME_MODEL_SAVE_H_

#include <vector>

#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/model/model.h"

namespace graphrun {

// The session's state, under the keys that the model restores.
StatusOr<std::vector<SavedSlice>> CheckpointContents(const Model& model, Session& session,
                                                     const RunOptions& options = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_SAVE_H_
