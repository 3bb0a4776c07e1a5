// The way from a model to a graph that trains it, and from the trained weights back to a model.
// docs/training.md has the rules.
#ifndef GRAPHRUN_RUNTIME_TRAINING_FINE_TUNING_H_
#define GRAPHRUN_RUNTIME_TRAINING_FINE_TUNING_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/model/save_model.h"
#include "runtime/scoring/row_inputs.h"
#include "runtime/training/examples.h"
#include "runtime/training/minimize.h"

namespace graphrun {

// The key of the labels, where a loss is added.
inline constexpr char kLabelsKey[] = "labels";

// What to compare with labels where the user does not say: the only floating output of the
// signature, or without one the likeliest of the graph.
StatusOr<std::string> UsualObjective(const Model& model, const std::optional<Signature>& signature);

class FineTuning {
 public:
  // Restores the model. The outputs of `options.restoring` are kept in a result that is frozen. An
  // `initial` state that is not empty is the initial_state() of an earlier run.
  static StatusOr<FineTuning> Of(Model model, std::optional<Signature> signature,
                                 MinimizeOptions options, SavedState initial = {});

  const MinimizeOptions& options() const { return options_; }

  // Its graph has moved to trainable().
  const TrainingGraph& training() const { return training_; }

  // The graph that trains, with one signature. That has the inputs of the model's, and kLabelsKey.
  const Model& trainable() const { return trainable_; }

  // What tells this from another fine-tuning, in any process.
  std::map<std::string, std::string> Identity() const;

  // Empty unless initialisers ran, which may give other values each time.
  const SavedState& initial_state() const { return initial_state_; }

  int threads() const { return session_.threads(); }

  // The model's own inputs that `given`, which are of trainable(), leave for rows to fill.
  StatusOr<std::vector<RowInput>> OpenInputs(const std::vector<TrainingInput>& given) const;

  // `inputs` are of trainable(). It adds the defaults of the others, sets the training switches to
  // inference, and checks the labels, whose text may name `classes`. Call it before what follows.
  StatusOr<Examples> Accept(std::vector<TrainingInput> inputs,
                            const std::vector<std::string>& classes, const WarningHandler& note);

  // These find what would keep the weights from being written, before any are trained.
  Status CheckSavable(const std::string& folder);
  Status CheckFreezable() const;
  Status CheckCheckpointable(const std::string& prefix);

  // Gives the model the weights that a session of trainable() has.
  Status TakeWeights(Session& trained);

  Status Save(const std::string& folder);
  StatusOr<std::string> Frozen() const;  // A binary GraphDef.
  Status SaveAsCheckpoint(const std::string& prefix);

 private:
  FineTuning(Model model, Session session)
      : model_(std::move(model)), session_(std::move(session)), trainable_{.file = model_.file} {}

  Status Initialize(SavedState initial);
  Status AddTraining();
  Status CompleteInputs(const GraphView& view, std::vector<TrainingInput>& inputs,
                        const WarningHandler& note) const;
  Status CheckWeightsAreSaved(bool takes_constants) const;

  // Null for a weight that is no variable of the model's graph.
  const Node* VariableOfModel(const std::string& name) const;

  // The model with the signatures that a SavedModel or a GraphDef is to serve.
  Model ForFolder() const;
  Model ForGraphDef() const;

  Model model_;
  Session session_;
  std::optional<Signature> signature_;  // Accept guesses one for a model that has none.
  MinimizeOptions options_;
  SavedState initial_state_;
  uint32_t checksum_ = 0;  // Of the frozen graph that is trained.
  TrainingGraph training_;
  Model trainable_;
  std::vector<std::string> state_;  // What the graph writes itself, such as moving averages.
  ConstantValues constants_;        // The weights that are no variables.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_FINE_TUNING_H_
