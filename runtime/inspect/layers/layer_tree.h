// A model as its author thinks of it: layers, in blocks, in functions.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_LAYER_TREE_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_LAYER_TREE_H_

#include <string>
#include <vector>

#include "runtime/inspect/layers/data_flow.h"
#include "runtime/inspect/layers/model_part.h"

namespace graphrun {

struct LayerTree {
  DataFlow flow;
  ModelPart root;  // A scope, with the inputs and the outputs among its parts.
};

LayerTree GroupIntoLayers(DataFlow flow);

// The outermost layers, in order.
std::vector<const ModelPart*> LayersOf(const ModelPart& part);

// What a part does, in a word or two: "Conv2D", "2 ops".
std::string DescribePart(const ModelPart& part, const DataFlow& flow);

// The type of its result.
const FlowType& ResultOf(const ModelPart& part, const DataFlow& flow);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_LAYER_TREE_H_
