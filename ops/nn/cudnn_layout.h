// Where the weights of a recurrent network lie in the one vector that cuDNN keeps them in.
//
// The matrices come first, layer by layer and direction by direction: one for each gate that acts
// on the input, one for each that acts on the state, and the projection if there is one. Each has a
// row for each of its outputs. The biases follow in the same order, and a projection has none. The
// gates of an LSTM are input, forget, cell and output, and those of a GRU reset, update and cell.
#ifndef GRAPHRUN_OPS_NN_CUDNN_LAYOUT_H_
#define GRAPHRUN_OPS_NN_CUDNN_LAYOUT_H_

#include "runtime/graph/builder.h"
#include "runtime/registry/op.h"

namespace graphrun::build {

// The attrs that all the CudnnRNN ops have.
void CudnnAttrs(OpDefBuilder& op);

// What those attrs say.
struct CudnnNetwork {
  enum class Cell { kRelu, kTanh, kLstm, kGru };

  // The first layer may have no matrices for its input, which each gate then takes as it is.
  enum class Input { kMultiplied, kSkipped, kSkippedIfItFits };

  explicit CudnnNetwork(const AttrMap& attrs);

  Cell cell = Cell::kTanh;
  Input input = Input::kMultiplied;
  int gates = 1;
  int directions;
  int projection = 0;  // The size that an LSTM's state is projected to, if it is.
};

// All sizes are integer scalars of one dtype.
class CudnnLayout {
 public:
  CudnnLayout(const CudnnNetwork& network, Value layers, Value units, Value input_size);

  Value units() const { return units_; }
  Value state_size() const { return state_size_; }

  // The columns of the matrices for a layer's input.
  Value InputWidth(bool is_first_layer) const;

  // The elements of the matrices of one layer in one direction.
  Value MatricesSize(bool is_first_layer) const;

  // Where those of a layer after the first start.
  Value LaterMatricesStart(Value layer) const;

  Value BiasesStart(Value layer) const;

  Value size() const { return BiasesStart(layers_); }

 private:
  CudnnNetwork network_;
  Value layers_;
  Value units_;
  Value state_size_;
  Value first_width_;
};

// `params`, which must have the size of the layout.
Value CheckedParams(Value params, const CudnnLayout& layout);

}  // namespace graphrun::build

#endif  // GRAPHRUN_OPS_NN_CUDNN_LAYOUT_H_
