// Guesses which tensors a graph was saved for. A GraphDef does not say.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LIKELY_OUTPUTS_H_
#define GRAPHRUN_RUNTIME_INSPECT_LIKELY_OUTPUTS_H_

#include <vector>

#include "runtime/inspect/graph_view.h"

namespace graphrun {

// A few tensors, the likeliest first. Predictions rank above losses and gradients, and whatever
// only saves, restores, initialises, logs or updates is left out. Takes about linear time.
std::vector<Output> LikelyOutputs(const GraphView& view);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LIKELY_OUTPUTS_H_
