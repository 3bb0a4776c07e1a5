// The gradients of extracting patches, and of morphological dilation.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// The padding is zeros. It becomes the serial number -1, for which gradients are dropped.
REGISTER_GRADIENTS({"ExtractImagePatches", "ExtractVolumePatches"},
                   [](const ForwardOp& op) -> Gradients {
                     AttrMap attrs = op.attrs();
                     attrs.Set("T", DT_INT32);
                     return {SumOverCopies(op.grad(), op.input(), [&](Value numbers) {
                       return Op(op.type(), {numbers + 1}, attrs) - 1;
                     })};
                   });

REGISTER_GRADIENT("Dilation2D", [](const ForwardOp& op) -> Gradients {
  const std::vector<Operand> inputs = {op.input(0), op.input(1), op.grad()};
  return {Op("Dilation2DBackpropInput", inputs, op.attrs()),
          Op("Dilation2DBackpropFilter", inputs, op.attrs())};
});

}  // namespace
}  // namespace graphrun::build
