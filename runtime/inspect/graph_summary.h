// Answers "how do I run this graph?", whether or not graphrun can run it.
#ifndef GRAPHRUN_RUNTIME_INSPECT_GRAPH_SUMMARY_H_
#define GRAPHRUN_RUNTIME_INSPECT_GRAPH_SUMMARY_H_

#include <cstdint>
#include <vector>

#include "runtime/graph/dependencies.h"
#include "runtime/inspect/inputs.h"

namespace graphrun {

// A likely output, and what a run of it involves once its required inputs are fed.
struct OutputInfo {
  Output tensor;
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;
  std::vector<InputInfo> inputs;
  std::vector<const Node*> initializers;
  std::vector<const Node*> random_nodes;
  std::vector<MissingOp> missing_ops;
};

// It points into its graph.
struct GraphSummary {
  std::vector<OutputInfo> outputs;  // The likeliest first.
  std::vector<InputInfo> inputs;    // Those of all the outputs, each once.

  // The elements of the variables, and of the floating and quantised constant arrays, that the
  // outputs use. Optimiser slots and initial values are therefore not among them.
  int64_t parameter_count = 0;
  int variable_count = 0;

  std::vector<MissingOp> needed_missing_ops;  // By an output, its initialisers or the setup.
  std::vector<MissingOp> other_missing_ops;   // Merely present.
  std::vector<Status> shape_conflicts;
};

// What a model's files say about its graph.
struct KnownUse {
  std::vector<Output> outputs;  // Without any, they are guessed.
  std::vector<Output> inputs;

  // The nodes that run when the model is loaded. The state that they reach needs no initialiser.
  std::vector<const Node*> setup;
  bool has_all_variables = false;
};

// The elements of a variable, or of a floating or quantised constant array. 0 for any other node.
int64_t ParameterCount(const Node& node);

GraphSummary SummarizeGraph(const GraphView& view, const KnownUse& use = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_GRAPH_SUMMARY_H_
