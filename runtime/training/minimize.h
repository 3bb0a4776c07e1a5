// Turns a model into a graph that trains it. docs/training.md has the rules.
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
#include "runtime/training/weights.h"

namespace graphrun {

struct MinimizeOptions {
  // The tensor whose sum is minimised, or with a `loss` the output that is compared with labels.
  std::string objective;
  std::optional<LossKind> loss;
  bool is_probability = false;  // As for AddLoss.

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

  // Tensors.
  std::string loss;
  std::string accuracy;  // Empty unless a cross-entropy was added.

  // As in AddedLoss.
  LabelSpec label_spec;
  bool output_is_logits = false;

  std::vector<Weight> weights;
};

// Whether the model's state comes from elsewhere than its graph, or is set by `options.inits`.
bool NeedsRestoring(const Model& model, const FreezeOptions& options);

// The graph that Freeze writes.
StatusOr<Graph> FrozenGraph(const Model& model, const FreezeOptions& options);

StatusOr<TrainingGraph> Minimize(const Model& model, const MinimizeOptions& options);

// For a graph that was frozen from a model with these `variables`. `options.restoring` is not used.
// The weights are constants of that model only if it has no variables.
StatusOr<TrainingGraph> MinimizeFrozen(Graph frozen, const Trainability& variables,
                                       const MinimizeOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_MINIMIZE_H_
