// The backward sweep over one graph or function body.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_BACKPROP_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_BACKPROP_H_

#include <string>
#include <vector>

#include "runtime/gradients/activity.h"
#include "runtime/graph/gradient.h"

namespace graphrun {

struct Seed {
  Output y;
  build::Gradient gradient;
};

// What a sweep hands down to those over the bodies of functions.
struct Sweep {
  std::string source;  // See ForwardOp::source. It is also the scope of the new nodes.
  int depth = 0;
};

// Returns the gradient for each x, or none. The graph has been through PrepareForGradients. Nodes
// that run functions are replaced by ones that also return what their gradients need. Throws
// BuildError.
build::Gradients Backpropagate(build::Builder* builder, const std::vector<Seed>& seeds,
                               const std::vector<Output>& xs, const Sweep& sweep);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_BACKPROP_H_
