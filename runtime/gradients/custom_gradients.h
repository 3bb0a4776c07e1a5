// The gradients that nodes name in place of those of their ops, as tf.custom_gradient makes them
// do.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_CUSTOM_GRADIENTS_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_CUSTOM_GRADIENTS_H_

#include <optional>

#include "runtime/gradients/backprop.h"

namespace graphrun {

// For a node of which NamesCustomGradient holds. Absent where the gradient of its op is to be used.
// Throws BuildError where the gradient that it names is needed but is not there.
std::optional<build::Gradients> CustomGradientsOf(const build::ForwardOp& op, const Sweep& sweep);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_CUSTOM_GRADIENTS_H_
