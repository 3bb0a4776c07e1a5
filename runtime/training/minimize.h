// Turns a model into a graph that trains it. docs/cli.md has the rules.
//
//   TF_ASSIGN_OR_RETURN(TrainingGraph training, Minimize(model, {.objective = "loss"}));
#ifndef GRAPHRUN_RUNTIME_TRAINING_MINIMIZE_H_
#define GRAPHRUN_RUNTIME_TRAINING_MINIMIZE_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/gradients/gradients.h"
#include "runtime/model/freeze.h"
#include "runtime/training/loss.h"
#include "runtime/training/optimizer.h"

namespace graphrun {

struct MinimizeOptions {
  // The tensor whose sum is minimised, or with a `loss` the output that is compared with labels.
  std::string objective;
  std::optional<LossKind> loss;

  std::vector<std::string> weights;  // Names or patterns; without any, the trainable variables.
  OptimizerOptions optimizer;

  // How a model that needs restoring is restored, and what is kept of it besides the objective.
  FreezeOptions restoring;

  bool ignores_missing_gradients = IgnoresMissingGradientsByDefault();  // As in GradientRequest.
};

struct TrainingGraph {
  struct Weight {
    std::string name;
    bool is_sparse = false;  // A step changes only the rows that it reads.
  };

  // It needs no other file. It has no saver, so SaveCheckpoint saves its variables by name.
  Graph graph;

  // Nodes.
  std::string init;
  std::string train;
  std::string learning_rate;
  std::string labels;  // Empty unless a loss was added.

  std::string loss;  // A tensor.
  std::vector<Weight> weights;
};

// Whether the model's state comes from elsewhere than its graph, or is set by `options.inits`.
bool NeedsRestoring(const Model& model, const FreezeOptions& options);

// The graph that Freeze writes.
StatusOr<Graph> FrozenGraph(const Model& model, const FreezeOptions& options);

StatusOr<TrainingGraph> Minimize(const Model& model, const MinimizeOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_MINIMIZE_H_
