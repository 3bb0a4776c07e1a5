// The traits by which an op says that it is a spelling of one of the planner's forms: the
// contraction, the convolution, the reduction or the transpose. Only those are fused and packed.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_FORMS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_FORMS_H_

#include <optional>
#include <string_view>

#include "runtime/core/tensor_shape.h"

namespace graphrun {

struct NodeInfo;

// The op of the user's node that a node of an internal op stands for. Errors name that one.
inline constexpr std::string_view kOriginAttr = "_origin";

// A sum of products of two tensors, with a label for each of their axes, as in Einstein's notation.
// A label is in two or three of the lists, and at most once in each. The axes that share one have
// the same size, except that those with a negative one broadcast.
struct ContractionAxes {
  Dims first;
  Dims second;
  Dims output;

  // The first operand may have more axes before these, which the output then starts with too.
  bool is_open = false;
};

// A convolution of images whose channels are last. The lists are by axis of the image, without the
// batch and the channels.
struct ConvolutionWindow {
  TensorShape filter;    // The weights as they lie: [taps..., inputs of a group, outputs].
  int64_t channels = 0;  // Of the input, or 0 if it may have any number of groups.
  Dims strides;
  Dims dilations;
  Dims paddings;              // Before and after.
  bool pads_to_same = false;  // The padding follows from the image's size instead.
};

namespace trait {

// Of inputs 0 and 1, whose ranks may be kUnknownRank. `axes` gives none where the node is something
// else, or may fail for another reason than its sizes.
struct Contraction {
  std::optional<ContractionAxes> (*axes)(const NodeInfo& node, int first_rank, int second_rank);
};

// Of input 0 with the filter at input 1. `window` gives none where `axes` above would.
struct Convolution {
  std::optional<ConvolutionWindow> (*window)(const NodeInfo& node, const TensorShape& filter);
};

// It combines input 0 along the axes that input 1 lists, and keeps them if `keep_dims` is set.
struct Reduction {
  std::string_view formula;
};

// On real numbers, axis i of the output is the one of input 0 that element i of input 1 names.
struct Transposes {};

// Unless `is_training` is set, output 0 is (x - mean) / sqrt(variance + epsilon) * scale + offset,
// for the inputs x, scale, offset, mean and variance.
struct NormalizesBatch {};

// The Elementwise formula takes the float in this attr as a last operand.
struct OperandInAttr {
  std::string_view name;
};

}  // namespace trait
}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_FORMS_H_
