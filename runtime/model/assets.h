// Finds the files that a graph's constants name, such as vocabularies, on this machine.
#ifndef GRAPHRUN_RUNTIME_MODEL_ASSETS_H_
#define GRAPHRUN_RUNTIME_MODEL_ASSETS_H_

#include <memory>

#include "runtime/model/model.h"

namespace graphrun {

// The model's graph, or a copy in which those constants hold the paths of the files beside the
// model. A path that the file does not declare as an asset stays if it exists and may be read.
std::shared_ptr<const Graph> WithLocalAssetPaths(const Model& model, const FileAccess& access);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_ASSETS_H_
