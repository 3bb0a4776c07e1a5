// The gradient of a While.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_WHILE_GRADIENT_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_WHILE_GRADIENT_H_

#include "runtime/gradients/backprop.h"

namespace graphrun {

// The loop gains a counter, and a list for each tensor that the gradient of its body needs. A
// second loop counts down and pops them. Throws BuildError.
build::Gradients DifferentiateWhile(const build::ForwardOp& op, const Sweep& sweep);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_WHILE_GRADIENT_H_
