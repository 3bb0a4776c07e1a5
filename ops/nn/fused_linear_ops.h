// What the fused forms of convolutions and matrix products have in common.
#ifndef GRAPHRUN_OPS_NN_FUSED_LINEAR_OPS_H_
#define GRAPHRUN_OPS_NN_FUSED_LINEAR_OPS_H_

#include "runtime/registry/op.h"

namespace graphrun {

// output = activation(linear(input, weights) * scale + bias + addend)
//
// `scale` and `bias` have a value for each output channel. There is at most one addend, and it has
// the output's shape. The weights are an attr, so that only their packed form need be in memory.
inline void FusedLinearSignature(OpDefBuilder& op) {
  op.Input("input: float")
      .Input("addend: num_addends * float")
      .Output("output: float")
      .Attr("num_addends: int >= 0")
      .Attr("weights: tensor")
      .Attr("scale: list(float)")
      .Attr("bias: list(float)")
      .Attr("activation: {'None', 'Relu', 'Relu6', 'LeakyRelu', 'Elu', 'Tanh', 'Sigmoid', 'Swish'}")
      .Attr("alpha: float = 0")
      .SetIsInternal();
}

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_NN_FUSED_LINEAR_OPS_H_
