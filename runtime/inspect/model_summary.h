// Answers "how do I run this model?": what its files say, and what its graph shows besides.
#ifndef GRAPHRUN_RUNTIME_INSPECT_MODEL_SUMMARY_H_
#define GRAPHRUN_RUNTIME_INSPECT_MODEL_SUMMARY_H_

#include <optional>

#include "runtime/inspect/graph_summary.h"
#include "runtime/model/model.h"

namespace graphrun {

// From the index and the names of the files. No data are read.
struct CheckpointSummary {
  int version = 0;  // 0 if it cannot be opened.
  int64_t tensor_count = 0;
  Status problem;
};

// It points into its model.
struct ModelSummary {
  // The one whose outputs `graph` describes; null where those are guessed.
  const Signature* signature = nullptr;
  GraphSummary graph;
  std::optional<CheckpointSummary> checkpoint;
};

// `view` is of the model's graph. Without `outputs`, they are guessed.
GraphSummary SummarizeCall(const Model& model, const GraphView& view, std::vector<Output> inputs,
                           std::vector<Output> outputs);

// The same for a signature. Without a `signature`, it takes the default one, or the first.
ModelSummary SummarizeModel(const Model& model, const GraphView& view,
                            const Signature* signature = nullptr);

// With the dtype and the shape that inference gives, where the signature leaves them out.
Signature::Argument CompleteArgument(const GraphView& view, Signature::Argument argument);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_MODEL_SUMMARY_H_
