// The traits that say what an op is for. The tools that explain, freeze and train a model go by
// them; plans do not.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_ROLES_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_ROLES_H_

#include <string_view>
#include <vector>

namespace graphrun::trait {

// Values.

// The outputs hold the elements of these inputs, chosen, rearranged or converted. A list, and the
// handle or flow of a TensorArray, counts as its elements. Not needed beside MovesElementsOf.
struct PassesOn {
  std::vector<int> inputs = {0};
};

// It puts this input into the container that input 0 names.
struct Stores {
  int input;
};

// The output is input 0, padded, cropped or interpolated.
struct Resamples {};

// The output is input 0, kept within bounds.
struct Clamps {};

// The output has the shape of input 0, and none of its elements.
struct FillsLike {};

// The output describes a list, and has none of its elements.
struct DescribesList {};

// Its results change from run to run by chance.
struct Random {};

// What the strings at `input` hold.
struct ReadsStrings {
  std::string_view description;  // "a JPEG image"
  std::string_view extension;    // ".jpg" where they are the bytes of a file; otherwise empty.
  int input = 0;
};

// Its constant inputs are the names and defaults of features.
struct ParsesFeatures {};

// Models.

// It applies weights. Not needed for a Convolution, or an op that is Costly.
struct Layer {};

// Output 0 is a loss or a metric.
struct Loss {};

// It makes probabilities of logits.
struct GivesProbabilities {};

// It gives the batches of a dataset, a queue or a reader. Users feed its outputs instead.
struct EndsPipeline {};

// State.

// Its output is the handle of a table.
struct DeclaresTable {};

// It looks keys up in the table at input 0, and changes nothing.
struct ReadsTable {};

// It gives the variable or table at input 0 all of its contents.
struct Initializes {};

// It takes a step of an optimiser.
struct Optimizes {};

enum class Checkpoint { kSaves, kRestores };

// It looks after state, files or logs, and is no part of what the model computes. Not needed for an
// op without outputs.
struct Upkeep {};

// Its output is there for other ops to take, and is nobody's answer.
struct Plumbing {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_ROLES_H_
