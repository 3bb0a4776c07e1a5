// The gradients of fake quantisation, which pass straight through the rounding.
#include "runtime/graph/gradient.h"

namespace graphrun::build {
namespace {

Gradients FakeQuantGradient(const ForwardOp& op) {
  std::vector<Operand> inputs = {op.grad()};
  for (int i = 0; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
  const Value first = Op(op.type() + "Gradient", inputs, op.attrs());
  Gradients gradients;
  for (int i = 0; i < op.num_inputs(); ++i) gradients.emplace_back(first.sibling(i));
  return gradients;
}

REGISTER_GRADIENT("FakeQuantWithMinMaxArgs", FakeQuantGradient);
REGISTER_GRADIENT("FakeQuantWithMinMaxVars", FakeQuantGradient);
REGISTER_GRADIENT("FakeQuantWithMinMaxVarsPerChannel", FakeQuantGradient);

REGISTER_NOT_DIFFERENTIABLE("FakeQuantWithMinMaxArgsGradient");
REGISTER_NOT_DIFFERENTIABLE("FakeQuantWithMinMaxVarsGradient");
REGISTER_NOT_DIFFERENTIABLE("FakeQuantWithMinMaxVarsPerChannelGradient");

}  // namespace
}  // namespace graphrun::build
