// Recognises the inputs that together are one sparse or ragged value. Most files no longer say so:
// a signature of TensorFlow 2 has "ids", "ids_1" and "ids_2" for a sparse "ids".
#ifndef GRAPHRUN_RUNTIME_INSPECT_COMPOSITE_INPUTS_H_
#define GRAPHRUN_RUNTIME_INSPECT_COMPOSITE_INPUTS_H_

#include <vector>

#include "runtime/graph/saved_structure.h"
#include "runtime/inspect/inputs.h"

namespace graphrun {

struct InputPart {
  TensorPart part = TensorPart::kWhole;  // Values are not told from whole tensors.
  PartialTensorShape whole_shape;        // For sparse indices and a dense shape. Its rank is known.
};

// One for each input. It goes by the saved functions that take them, else by the ops that read
// them, else by their names.
std::vector<InputPart> FindInputParts(const GraphView& view, const std::vector<InputInfo>& inputs);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_COMPOSITE_INPUTS_H_
