// The features that a graph reads from the tf.train.Example messages that it is fed.
#ifndef GRAPHRUN_RUNTIME_INSPECT_EXAMPLE_FEATURES_H_
#define GRAPHRUN_RUNTIME_INSPECT_EXAMPLE_FEATURES_H_

#include <string>
#include <vector>

#include "runtime/graph/use_lists.h"

namespace graphrun {

struct ExampleFeature {
  std::string key;
  DataType dtype = DT_INVALID;  // float, int64 or string.
  PartialTensorShape shape;     // Its first size is unknown where any number of values will do.
  bool is_required = false;
  bool is_sequence = false;  // A feature list of a SequenceExample, with this at each step.
};

// Those that the parsing ops among `uses` take from their first input, sorted by key. Keys that are
// computed are left out.
std::vector<ExampleFeature> FeaturesParsedBy(const std::vector<Use>& uses);

// A serialised Example, or SequenceExample, that has them all. Numbers are 1, and strings "1".
StatusOr<std::string> MakeUpExample(const std::vector<ExampleFeature>& features);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_EXAMPLE_FEATURES_H_
