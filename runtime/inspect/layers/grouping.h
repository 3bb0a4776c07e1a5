// The groups that a graph's scopes do not spell out.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_GROUPING_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_GROUPING_H_

#include "runtime/inspect/layers/data_flow.h"
#include "runtime/inspect/layers/model_part.h"

namespace graphrun {

// Sorts the parts, which are at least one, and adds up their figures.
ModelPart GroupOf(ModelPart::Kind kind, std::string label, std::vector<ModelPart> parts,
                  const DataFlow& flow);

// Puts the parts of one scope, which are in order, into blocks, repeats and sequences.
std::vector<ModelPart> FindGroups(std::vector<ModelPart> parts, const DataFlow& flow);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_GROUPING_H_
