// The flags that `train` and `grad --minimize` share.
#ifndef GRAPHRUN_CLI_TRAINING_FLAGS_H_
#define GRAPHRUN_CLI_TRAINING_FLAGS_H_

#include <vector>

#include "cli/flags.h"
#include "cli/tensor_names.h"
#include "runtime/training/minimize.h"

namespace graphrun::cli {

// The loss, the optimiser and --keep. Returns them, for the caller to put in a group.
std::vector<Flag*> AddTrainingFlags(FlagSet& set, Flags& flags);

void AddIgnoreMissingGradientsFlag(FlagSet& set, GradFlags& flags);

// The objective is the first --of, or empty if there is none.
StatusOr<MinimizeOptions> MinimizeOptionsOf(const Flags& flags, const TensorNames& names,
                                            FreezeOptions restoring);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_TRAINING_FLAGS_H_
