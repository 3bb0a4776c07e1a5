// Finds the flow of a model's data, without running it.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_TRACE_DATA_FLOW_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_TRACE_DATA_FLOW_H_

#include <utility>
#include <vector>

#include "runtime/inspect/layers/data_flow.h"
#include "runtime/inspect/model_summary.h"

namespace graphrun {

using GivenInputShapes = std::vector<std::pair<Output, PartialTensorShape>>;

// For the outputs of `summary`. An input's first size is taken to be 1 where it is unknown, and
// `given` has no shape for it.
StatusOr<DataFlow> TraceDataFlow(const Graph& graph, const ModelSummary& summary,
                                 const GivenInputShapes& given = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_TRACE_DATA_FLOW_H_
