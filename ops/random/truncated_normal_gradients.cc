// The gradient of a sample of a truncated normal distribution, with its quantile held fixed
// (Figurnov et al., "Implicit reparameterization gradients").
#include <numbers>

#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// It computes in double, since the bounds may lie far out in a tail.
REGISTER_GRADIENT("StatelessParameterizedTruncatedNormal", [](const ForwardOp& op) {
  const auto standardized = [&op](Value x) {
    return (Cast(x, DT_DOUBLE) - Cast(op.input(2), DT_DOUBLE)) / Cast(op.input(3), DT_DOUBLE);
  };
  const Value low = standardized(op.input(4));
  const Value high = standardized(op.input(5));
  const Value z = standardized(op.output());
  const Value side = Op("SelectV2", {Op("Greater", {low, 0.}), Like(1, low), Like(-1, low)});
  const auto tail = [&](Value x) { return Op("Erfc", {side * x / std::numbers::sqrt2}); };
  const auto density_ratio = [&](Value bound) { return Op("Exp", {(z * z - bound * bound) / 2}); };
  const Value mass = tail(high) - tail(low);
  const Value by_low = density_ratio(low) * (tail(high) - tail(z)) / mass;
  const Value by_high = density_ratio(high) * (tail(z) - tail(low)) / mass;

  const Value slopes[] = {1 - by_low - by_high,
                          z - Op("MulNoNan", {low, by_low}) - Op("MulNoNan", {high, by_high}),
                          by_low, by_high};
  Gradients gradients(2);
  for (const Value slope : slopes) {
    const Value parameter = op.input(static_cast<int>(gradients.size()));
    gradients.emplace_back(SumLike(op.grad() * Cast(slope, parameter.dtype()), parameter));
  }
  return gradients;
});

}  // namespace
}  // namespace graphrun::build
