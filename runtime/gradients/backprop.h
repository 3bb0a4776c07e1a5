// The backward sweep over one graph or function body.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_BACKPROP_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_BACKPROP_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/gradients/activity.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/gradient.h"

namespace graphrun {

struct Seed {
  Output y;
  build::Gradient gradient;
};

// What a sweep hands down to those over the bodies of functions.
struct Sweep {
  // A function is differentiated for each place of call, so a small file can stand for very many.
  static constexpr int64_t kMaxBodyNodes = 1'000'000;

  // That over a function's body. Throws BuildError where it goes too deep, or overdraws the
  // allowance.
  Sweep Into(const Graph& body) const;

  std::string source;  // See ForwardOp::source. It is also the scope of the new nodes.
  bool ignores_missing_gradients = IgnoresMissingGradientsByDefault();
  int depth = 0;
  // The nodes that further bodies may have. All sweeps of one differentiation share it.
  std::shared_ptr<int64_t> allowance = std::make_shared<int64_t>(kMaxBodyNodes);
};

// Returns the gradient for each x, or none. The graph has been through PrepareForGradients. Nodes
// that run functions are replaced by ones that also return what their gradients need. Throws
// BuildError.
build::Gradients Backpropagate(build::Builder* builder, const std::vector<Seed>& seeds,
                               const std::vector<Output>& xs, const Sweep& sweep);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_BACKPROP_H_
