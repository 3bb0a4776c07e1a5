// The inputs of a model to which each row of a file gives a value.
#ifndef GRAPHRUN_RUNTIME_SCORING_ROW_INPUTS_H_
#define GRAPHRUN_RUNTIME_SCORING_ROW_INPUTS_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/inspect/example_features.h"
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/io/image/image_feed.h"
#include "runtime/model/model.h"

namespace graphrun {

struct RowInput {
  std::string name;    // That of its column: the signature's key, or else the node's name.
  std::string tensor;  // Its name in the graph.
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;  // As the model declares it, with the batch.

  bool is_optional = false;  // The model has a default, which this is, if it is known:
  std::optional<Tensor> default_value;

  bool parses_examples = false;  // It takes serialised tf.train.Example messages, and reads:
  std::vector<ExampleFeature> features;

  std::optional<PixelRange> pixel_range;
};

struct RowInputs {
  std::vector<RowInput> open;
  Feeds fixed;  // The same for every row.
};

// The inputs that the fetches and targets of `endpoints` need. Those in `given` are fixed, and so
// are training switches, which select inference. `signature` may be null. `session` is one of the
// view's graph, with its variables restored.
StatusOr<RowInputs> FindRowInputs(const GraphView& view, const Signature* signature,
                                  const Session& session, Endpoints endpoints, Feeds given = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_ROW_INPUTS_H_
