// The shape rules of the gradients of batch normalisation, and of the op's first form.
#ifndef GRAPHRUN_OPS_NN_BATCH_NORM_GRADIENT_SHAPES_H_
#define GRAPHRUN_OPS_NN_BATCH_NORM_GRADIENT_SHAPES_H_

#include "absl/functional/function_ref.h"
#include "ops/symbolic_shape.h"
#include "runtime/registry/node_info.h"

namespace graphrun {

// Where the inputs of BatchNormWithGlobalNormalization, its gradient or that of FusedBatchNorm are.
// The first five are images of one shape, or vectors with an element for each channel.
struct BatchNormLayout {
  explicit BatchNormLayout(const NodeInfo& node);

  // The shape of the images. `shape_of(i)` is that of input i.
  StatusOr<SymbolicShape> CheckShapes(absl::FunctionRef<SymbolicShape(int)> shape_of) const;

  const OpDef& def;
  int rank = 4;
  int channel_axis = 3;
};

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_BATCH_NORM_GRADIENT_SHAPES_H_
