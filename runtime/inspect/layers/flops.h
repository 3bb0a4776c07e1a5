// The arithmetic that a node takes, from its shapes alone.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_FLOPS_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_FLOPS_H_

#include <limits>

#include "runtime/graph/shape_refiner.h"

namespace graphrun {

// A count that depends on an unknown size. Any sum with it is unknown too.
inline constexpr double kUnknownFlops = std::numeric_limits<double>::quiet_NaN();

// Two for each multiply-add of a matrix product or a convolution, by its plain algorithm, as in a
// profile. Other nodes count 0.
double FlopsOf(const Node& node, const ShapeRefiner& shapes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_FLOPS_H_
