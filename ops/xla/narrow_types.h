// The element types that have no dtype of their own, and are carried by a wider one.
#ifndef GRAPHRUN_OPS_XLA_NARROW_TYPES_H_
#define GRAPHRUN_OPS_XLA_NARROW_TYPES_H_

#include "ops/xla/sizes.h"
#include "runtime/io/stablehlo/element_type.h"

namespace graphrun::hlo {

// The nearest values that `type` has. `x` is of its carrier and will be of `rank`.
Value KeptTo(const stablehlo::ElementType& type, Value x, int rank);

// The numbers that the stored integers of a quantised type stand for.
Value Dequantized(const stablehlo::ElementType& type, Value stored, int rank);

// Bitcast, for any types but quantised ones. A bool is one bit.
Value BitcastElements(Value x, const stablehlo::ElementType& from,
                      const stablehlo::ElementType& to);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_NARROW_TYPES_H_
