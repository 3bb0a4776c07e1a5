// The outputs of calls, If, Case and While, inferred through their functions.
#ifndef GRAPHRUN_RUNTIME_GRAPH_FUNCTION_SHAPES_H_
#define GRAPHRUN_RUNTIME_GRAPH_FUNCTION_SHAPES_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/graph/call_graph.h"
#include "runtime/graph/tensor_facts.h"

namespace graphrun {

// Infers the results of a body from its arguments. It may decline.
using BodyInference = absl::FunctionRef<std::optional<std::vector<TensorFacts>>(
    const CallGraph& body, const std::vector<TensorFacts>& arguments)>;

// `inputs` has an entry for each input of `node`. Nothing is returned where a function is missing,
// does not fit the node, or is declined.
std::optional<std::vector<TensorFacts>> InferThroughFunctions(const Node& node,
                                                              std::vector<TensorFacts> inputs,
                                                              BodyInference infer_body);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_FUNCTION_SHAPES_H_
