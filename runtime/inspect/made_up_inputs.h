// Makes up inputs, so that a graph can be timed without any data.
#ifndef GRAPHRUN_RUNTIME_INSPECT_MADE_UP_INPUTS_H_
#define GRAPHRUN_RUNTIME_INSPECT_MADE_UP_INPUTS_H_

#include <utility>
#include <vector>

#include "runtime/graph/dependencies.h"
#include "runtime/inspect/graph_view.h"

namespace graphrun {

using Feeds = std::vector<std::pair<Output, Tensor>>;
using ShapeOverrides = std::vector<std::pair<Output, PartialTensorShape>>;

// Values for each tensor in `shapes`, and for each required input of `endpoints` that `given`
// lacks. The feeds of `endpoints` are ignored. The same arguments always give the same values.
//
// Floats are uniform in [0, 1) and bytes over their range; other integers are 1, which suits
// indices, lengths and masks alike; training switches select inference. An unknown first size is
// the batch size of the other inputs, or 1; other unknown sizes are those of a 224 x 224 x 3 image
// at rank 4, and otherwise 32. An input of unknown rank fits the convolution or matrix product that
// takes it, or is a scalar. A sparse or ragged value has one element in each row, and an Example
// has every feature that the graph reads. Fails for a string that has to hold an encoded file.
StatusOr<Feeds> MakeUpInputs(const GraphView& view, Endpoints endpoints, const Feeds& given,
                             const ShapeOverrides& shapes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_MADE_UP_INPUTS_H_
