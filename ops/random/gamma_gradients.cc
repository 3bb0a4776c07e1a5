// The gradient of a gamma sample for its shape parameter, with its quantile held fixed (Figurnov et
// al., "Implicit reparameterization gradients").
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Gradients GammaSampleGradient(const ForwardOp& op) {
  const Value alpha = op.input(op.num_inputs() - 1);
  const DataType wide = alpha.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT;
  const Value slope = Op("RandomGammaGrad", {Cast(alpha, wide), Cast(op.output(), wide)});
  Gradients gradients(op.num_inputs());
  gradients.back() = SumLike(op.grad() * Cast(slope, alpha.dtype()), alpha);
  return gradients;
}

REGISTER_GRADIENTS({"RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3"},
                   GammaSampleGradient);

}  // namespace
}  // namespace graphrun::build
