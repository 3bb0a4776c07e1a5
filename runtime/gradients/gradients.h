// Reverse-mode differentiation of a graph. docs/gradients.md has the rules.
//
//   TF_ASSIGN_OR_RETURN(GradientGraph result, AddGradients(graph, {.ys = {"loss"}, .xs = {"w"}}));
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_GRADIENTS_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_GRADIENTS_H_

#include <string>
#include <vector>

#include "runtime/graph/graph.h"

namespace graphrun {

// Whether the environment has GRAPHRUN_IGNORE_MISSING_GRADIENTS=1.
bool IgnoresMissingGradientsByDefault();

// Asks for the gradient of the sum of all elements of all `ys`, for each of the `xs`. Tensors are
// named "node:1", or "node" for output 0.
struct GradientRequest {
  std::vector<std::string> ys;
  std::vector<std::string> xs;  // Any tensors outside loops. A handle stands for its variable.

  // Empty, or for each y a tensor of its shape that weights its elements. An empty name means ones.
  std::vector<std::string> initial_gradients;

  // An x that no gradient reaches is an error, gets zeros, or gets none.
  enum class Unconnected { kError, kZeros, kNone };
  Unconnected unconnected = Unconnected::kError;

  // Leaves a gradient as rows where it comes from gathering rows, as that of an embedding does.
  bool keeps_sparse = false;

  // The names of new nodes begin with "scope/". The default is "gradients", or a variant of that
  // which the graph does not use.
  std::string scope;

  // Where a node names a custom gradient that the file lacks, takes the gradient of what the graph
  // computes. Otherwise that is an error, if a gradient has to flow through the node.
  bool ignores_missing_gradients = IgnoresMissingGradientsByDefault();
};

struct GradientGraph {
  struct Tensors {
    std::string values;  // Empty for none.
    std::string
        indices;  // Empty unless `values` are rows. An index may repeat, and its rows add up.
  };

  // Everything of the original that can be fetched is there under its name. Between the xs and the
  // ys, calls have been inlined and v1 loops have become While nodes.
  Graph graph;

  std::vector<Tensors> gradients;  // One for each x.
};

// An op without a gradient between an x and a y is an error that names it and the path.
StatusOr<GradientGraph> AddGradients(const Graph& graph, const GradientRequest& request);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_GRADIENTS_H_
