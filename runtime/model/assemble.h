// The part of LoadModel that follows the choice of a graph, for a tool that goes through them all.
#ifndef GRAPHRUN_RUNTIME_MODEL_ASSEMBLE_H_
#define GRAPHRUN_RUNTIME_MODEL_ASSEMBLE_H_

#include "runtime/model/locate.h"
#include "runtime/model/model.h"

namespace graphrun {

// `file` is one of the graphs at `location`. The tags of the options are not looked at.
StatusOr<Model> AssembleModel(const ModelLocation& location, const GraphFile& file,
                              const LoadOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_ASSEMBLE_H_
