// How often a loop runs, where it only counts.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_ITERATION_COUNT_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_ITERATION_COUNT_H_

#include <optional>

#include "runtime/graph/call_graph.h"
#include "runtime/graph/shape_refiner.h"

namespace graphrun {

// Known where the condition only holds counters, which go up by 1, below limits that follow from
// constants and shapes. `arguments` are the first values of the loop's variables.
std::optional<int64_t> IterationCount(const CallGraph& condition, const CallGraph& body,
                                      const std::vector<TensorFacts>& arguments);

// The same for the v1 loops of a graph, by their `frame_name`.
absl::flat_hash_map<std::string, int64_t> IterationCountsOfFrames(const Graph& graph,
                                                                  ShapeRefiner& shapes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_ITERATION_COUNT_H_
