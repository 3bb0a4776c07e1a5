#include "ops/nn/cudnn_layout.h"

#include <utility>

#include "runtime/graph/lowering.h"

namespace graphrun::build {

void CudnnAttrs(OpDefBuilder& op) {
  op.Attr("rnn_mode: {'rnn_relu', 'rnn_tanh', 'lstm', 'gru'} = 'lstm'")
      .Attr("input_mode: {'linear_input', 'skip_input', 'auto_select'} = 'linear_input'")
      .Attr("direction: {'unidirectional', 'bidirectional'} = 'unidirectional'")
      .Attr("dropout: float = 0.0")
      .Attr("seed: int = 0")
      .Attr("seed2: int = 0");
}

CudnnNetwork::CudnnNetwork(const AttrMap& attrs)
    : directions(attrs.at("direction").s() == "bidirectional" ? 2 : 1) {
  const std::string& mode = attrs.at("rnn_mode").s();
  if (mode == "lstm") {
    cell = Cell::kLstm;
    gates = 4;
  } else if (mode == "gru") {
    cell = Cell::kGru;
    gates = 3;
  } else if (mode == "rnn_relu") {
    cell = Cell::kRelu;
  }
  const std::string& input_mode = attrs.at("input_mode").s();
  if (input_mode == "skip_input") input = Input::kSkipped;
  if (input_mode == "auto_select") input = Input::kSkippedIfItFits;

  const AttrValue* const num_proj = attrs.Find("num_proj");
  if (num_proj == nullptr || cell != Cell::kLstm) return;
  if (num_proj->i() < 0 || !std::in_range<int32>(num_proj->i())) {
    throw BuildError(errors::InvalidArgument("num_proj must be a size, found ", num_proj->i()));
  }
  projection = static_cast<int>(num_proj->i());
}

CudnnLayout::CudnnLayout(const CudnnNetwork& network, Value layers, Value units, Value input_size)
    : network_(network),
      layers_(layers),
      units_(units),
      state_size_(network.projection > 0 ? Like(network.projection, units) : units),
      first_width_(input_size) {
  if (network.input == CudnnNetwork::Input::kSkipped) {
    first_width_ = Like(0, units);
  } else if (network.input == CudnnNetwork::Input::kSkippedIfItFits) {
    first_width_ = input_size * Cast(Op("NotEqual", {input_size, units}), units.dtype());
  }
}

Value CudnnLayout::InputWidth(bool is_first_layer) const {
  return is_first_layer ? first_width_ : state_size_ * network_.directions;
}

Value CudnnLayout::MatricesSize(bool is_first_layer) const {
  return units_ *
         ((InputWidth(is_first_layer) + state_size_) * network_.gates + network_.projection);
}

Value CudnnLayout::LaterMatricesStart(Value layer) const {
  return (MatricesSize(/*is_first_layer=*/true) +
          (layer - 1) * MatricesSize(/*is_first_layer=*/false)) *
         network_.directions;
}

Value CudnnLayout::BiasesStart(Value layer) const {
  return LaterMatricesStart(layers_) + layer * units_ * (2 * network_.gates * network_.directions);
}

Value CheckedParams(Value params, const CudnnLayout& layout) {
  const Value shape = Op("Pack", {layout.size()});
  const ScopedNames check(params, "params_must_fit_the_network");
  return Op("Reshape", {params, shape});
}

}  // namespace graphrun::build
