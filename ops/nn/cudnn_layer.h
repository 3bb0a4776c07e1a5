// One layer of a CudnnRNN in one direction, as a loop over time.
#ifndef GRAPHRUN_OPS_NN_CUDNN_LAYER_H_
#define GRAPHRUN_OPS_NN_CUDNN_LAYER_H_

#include "ops/nn/cudnn_layout.h"

namespace graphrun::build {

// The matrices and biases of all gates are joined along their first axis.
struct CudnnWeights {
  Value for_input;
  Value for_state;
  Value projection;  // None unless the network has one.
  Value input_bias;
  Value state_bias;
};

struct CudnnStates {
  Value h;  // [batch, state_size]
  Value c;  // [batch, units]. None but for an LSTM.
};

struct CudnnSweep {
  Value output;  // [time, batch, state_size]. A sequence that has ended repeats its last.
  CudnnStates last;
};

// `x` is [time, batch, size]. `lengths` is a column, or none where all sequences fill the time.
CudnnSweep SweepOverTime(const CudnnNetwork& network, CudnnNetwork::Input input, bool is_backward,
                         const CudnnWeights& weights, Value x, Value lengths,
                         const CudnnStates& first);

}  // namespace graphrun::build

#endif  // GRAPHRUN_OPS_NN_CUDNN_LAYER_H_
