// Finds the inputs that a run needs, and guesses from their consumers what they are for.
#ifndef GRAPHRUN_RUNTIME_INSPECT_INPUTS_H_
#define GRAPHRUN_RUNTIME_INSPECT_INPUTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/graph/dependencies.h"
#include "runtime/inspect/example_features.h"
#include "runtime/inspect/graph_view.h"

namespace graphrun {

struct InputInfo {
  bool is_training_switch() const { return !inference_value.empty(); }

  Output tensor;
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;

  // False where the graph has a value of its own.
  bool is_required = true;

  // That value as a literal, if it is a short constant.
  std::string default_value;

  // For a training flag or a dropout setting, the literal that selects inference.
  std::string inference_value;

  // Null unless it is a string whose consumer tells.
  const trait::ReadsStrings* contents = nullptr;

  // Where those are tf.train.Example messages, what the graph reads of them.
  std::vector<ExampleFeature> features;
};

InputInfo DescribeInput(const GraphView& view, Output tensor);

// The inputs that `endpoints` depends on and does not feed, in the graph's order: placeholders,
// with or without a default; the outputs of datasets, queues and readers; and encoded files that
// are stored as constants.
std::vector<InputInfo> FindInputs(const GraphView& view, const Endpoints& endpoints);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_INPUTS_H_
