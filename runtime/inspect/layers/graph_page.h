// The page that draws a model. graph_parts.js describes the data that it gets.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_GRAPH_PAGE_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_GRAPH_PAGE_H_

#include <string>

#include "runtime/inspect/layers/layer_tree.h"

namespace graphrun {

std::string GraphPage(const LayerTree& tree, std::string_view title);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_GRAPH_PAGE_H_
