// Adds the nodes that move variables against their gradients, by the rules of TensorFlow's
// tf.compat.v1.train optimisers.
#ifndef GRAPHRUN_RUNTIME_TRAINING_OPTIMIZER_H_
#define GRAPHRUN_RUNTIME_TRAINING_OPTIMIZER_H_

#include <optional>
#include <vector>

#include "runtime/graph/builder.h"

namespace graphrun {

enum class OptimizerKind { kSgd, kMomentum, kAdam };

struct OptimizerOptions {
  OptimizerKind kind = OptimizerKind::kAdam;
  std::optional<double> learning_rate;  // The default is 0.001 for Adam, and otherwise 0.01.

  double momentum = 0.9;
  bool nesterov = false;

  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-7;
};

double LearningRateOf(const OptimizerOptions& options);

struct VariableGradient {
  build::Value variable;  // The output of a node that declares one.
  build::Value values;

  // None unless `values` are rows. Then only these rows of the variable and its slots change.
  build::Value indices;
};

struct OptimizerNodes {
  const Node* init;           // Runs the given initialisers, and resets the optimiser's own state.
  const Node* train;          // One step. No update starts before the loss and all gradients exist.
  const Node* learning_rate;  // It may be fed.
};

// `initializers` give the variables their values. Throws BuildError.
OptimizerNodes AddOptimizer(build::Value loss, const std::vector<VariableGradient>& gradients,
                            const std::vector<const Node*>& initializers,
                            const OptimizerOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_OPTIMIZER_H_
