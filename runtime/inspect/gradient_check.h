// Holds gradients against finite differences.
#ifndef GRAPHRUN_RUNTIME_INSPECT_GRADIENT_CHECK_H_
#define GRAPHRUN_RUNTIME_INSPECT_GRADIENT_CHECK_H_

#include <string>
#include <utility>
#include <vector>

#include "runtime/executor/session.h"
#include "runtime/gradients/gradients.h"

namespace graphrun {

// The ys must follow from the feeds and variables alone, and be smooth around them.
struct GradientCheckOptions {
  std::vector<std::string> ys;
  std::vector<std::string> xs;
  std::vector<std::pair<std::string, Tensor>> feeds;
  std::vector<std::string> inits;  // Nodes to run first, each alone.

  // With 2, the gradients of the gradients are checked too: for the xs, and for the weights that
  // the ys were given.
  int order = 1;

  int max_elements = 32;  // Of each x. Where it has more, these are drawn at random.
  uint32_t seed = 0;

  SessionOptions session;
  RunOptions run;

  bool ignores_missing_gradients = IgnoresMissingGradientsByDefault();  // As in GradientRequest.
};

struct GradientCheck {
  bool passed() const { return error <= tolerance; }  // Not for NaN.

  std::string x;
  int order = 1;

  // The largest difference, relative to the largest slope or to 1, whichever is more.
  double error = 0;
  double tolerance = 0;  // It suits the coarsest dtype among the xs and ys.

  // Where the difference is largest.
  int64_t element = 0;
  double analytic = 0;
  double numeric = 0;
};

// Compares the gradient of a randomly weighted sum of the ys with central differences. An x that no
// gradient reaches is held to have zeros.
StatusOr<std::vector<GradientCheck>> CheckGradients(const Graph& graph,
                                                    const GradientCheckOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_GRADIENT_CHECK_H_
