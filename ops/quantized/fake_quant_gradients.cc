// The gradients of fake quantisation, which pass straight through the rounding.
#include "ops/gradient_terms.h"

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

// The first three versions pass it on even where they clamp.
REGISTER_GRADIENTS({"QuantizeAndDequantize", "QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3"},
                   [](const ForwardOp& op) -> Gradients { return {op.grad()}; });

REGISTER_GRADIENT("QuantizeAndDequantizeV4", [](const ForwardOp& op) -> Gradients {
  const Value first = Op("QuantizeAndDequantizeV4Grad",
                         {op.grad(), op.input(0), op.input(1), op.input(2)}, op.attrs());
  return {first, first.sibling(1), first.sibling(2)};
});

REGISTER_GRADIENT("QuantizeAndDequantizeV4Grad", [](const ForwardOp& op) -> Gradients {
  return {Op(op.type(), {op.grad(), op.input(1), op.input(2), op.input(3)}, op.attrs()),
          ZerosLike(op.input(1))};
});

}  // namespace
}  // namespace graphrun::build
