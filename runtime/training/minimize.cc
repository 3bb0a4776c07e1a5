#include "runtime/training/minimize.h"

#include "absl/algorithm/container.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/node_copier.h"
#include "runtime/inspect/initializers.h"

namespace graphrun {
namespace {

using build::Builder;
using build::BuildError;
using build::OrThrow;
using build::Value;
using Names = std::vector<std::string>;

// A saver would leave out the variables that are about to be added.
Graph WithoutSavers(const Graph& graph) {
  std::vector<bool> is_saver(graph.num_nodes());
  Endpoints rest;
  for (const Node* node : graph.nodes()) {
    bool saves = HasTrait<trait::Checkpoint>(*node);
    for (const Output input : node->inputs()) saves |= is_saver[input.node->id()];
    for (const Node* input : node->control_inputs()) saves |= is_saver[input->id()];
    is_saver[node->id()] = saves;
    if (!saves) rest.targets.push_back(node);
  }
  Graph copy = graph.EmptyLike();
  NodeCopier(&copy).Copy(NeededNodes(graph, rest));
  return copy;
}

// The weights of a restored model are constants here, like those of any frozen graph.
Graph ForwardGraph(const Model& model, const MinimizeOptions& options) {
  if (!NeedsRestoring(model, options.restoring)) return WithoutSavers(*model.graph);
  FreezeOptions restoring = options.restoring;
  restoring.outputs.push_back(options.objective);
  return OrThrow(FrozenGraph(model, restoring));
}

Names OwnInitializers(const Graph& graph, Output objective) {
  const GraphView view = OrThrow(GraphView::Of(graph));
  Names names;
  for (const Node* node : FindInitializers(view, NeededNodes(graph, {.fetches = {objective}}))) {
    names.push_back(node->name());
  }
  return names;
}

// Sets what `training` says of the loss and the labels.
Output AddObjective(Value objective, const MinimizeOptions& options, TrainingGraph* training) {
  const std::string name = objective.output().name();
  if (!DataTypeIsFloating(objective.dtype())) {
    throw BuildError(errors::InvalidArgument("'", name, "' is ", objective.dtype(),
                                             ", but training needs a floating tensor"));
  }
  if (options.loss) {
    const AddedLoss added = AddLoss(objective, *options.loss, options.is_probability);
    if (added.accuracy) training->accuracy = added.accuracy.output().name();
    training->label_spec = added.spec;
    training->output_is_logits = added.output_is_logits;
    training->labels = added.labels.output().node->name();
    objective = added.loss;
  } else if (IsProbability(objective)) {
    throw BuildError(errors::InvalidArgument(
        "'", name, "' is a prediction, not a loss; to compare it with labels, add one (--loss)"));
  }
  training->loss = objective.output().name();
  return objective.output();
}

// `forward` has the loss, and all the `weights` are variables in it.
void AddStep(const Graph& forward, const Names& weights, const Names& initializers,
             const MinimizeOptions& options, TrainingGraph* training) {
  GradientRequest request{.ys = {training->loss},
                          .xs = weights,
                          .unconnected = GradientRequest::Unconnected::kNone,
                          .keeps_sparse = true,
                          .ignores_missing_gradients = options.ignores_missing_gradients};
  GradientGraph backward = OrThrow(AddGradients(forward, request));
  Graph& graph = training->graph = std::move(backward.graph);
  Builder builder(&graph);
  const auto find = [&](const std::string& name) {
    return name.empty() ? Value() : Value(&builder, OrThrow(graph.FindTensor(name)));
  };

  std::vector<VariableGradient> gradients;
  for (size_t i = 0; i < weights.size(); ++i) {
    const auto& [values, indices] = backward.gradients[i];
    if (values.empty()) continue;
    gradients.push_back({find(weights[i]), find(values), find(indices)});
    training->weights.push_back({weights[i], !indices.empty()});
  }
  std::vector<const Node*> inits;
  for (const std::string& name : initializers) inits.push_back(OrThrow(graph.FindNode(name)));
  const OptimizerNodes nodes =
      AddOptimizer(find(training->loss), gradients, inits, options.optimizer);
  training->init = nodes.init->name();
  training->train = nodes.train->name();
  training->learning_rate = nodes.learning_rate->name();
}

TrainingGraph BuildTraining(Graph forward, const Trainability& variables,
                            const MinimizeOptions& options) {
  const Output objective = OrThrow(forward.FindTensor(options.objective));
  Names initializers = OwnInitializers(forward, objective);
  TrainingGraph training;
  Builder builder(&forward);
  const Output loss = AddObjective({&builder, objective}, options, &training);
  Names weights;
  for (const Node* node : ChooseWeights(forward, loss, options.weights, variables)) {
    weights.push_back(node->name());
    if (node->constant() != nullptr) initializers.push_back(ThawConstant(&builder, *node)->name());
  }
  AddStep(forward, weights, initializers, options, &training);
  return training;
}

}  // namespace

bool NeedsRestoring(const Model& model, const FreezeOptions& options) {
  return !model.checkpoint.empty() || !model.init_targets.empty() || !options.inits.empty();
}

StatusOr<Graph> FrozenGraph(const Model& model, const FreezeOptions& options) {
  TF_ASSIGN_OR_RETURN(FrozenModel frozen, Freeze(model, options));
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Parse(std::move(frozen.graph_def)));
  return ImportGraph(file);
}

StatusOr<TrainingGraph> Minimize(const Model& model, const MinimizeOptions& options) {
  TrainingGraph training;
  TF_RETURN_IF_ERROR(build::Catching([&] {
    training = BuildTraining(ForwardGraph(model, options), FindTrainability(model), options);
  }));
  return training;
}

StatusOr<TrainingGraph> MinimizeFrozen(Graph frozen, const Trainability& variables,
                                       const MinimizeOptions& options) {
  TF_ASSIGN_OR_RETURN(const Output objective, frozen.FindTensor(options.objective));
  const Trainability weights = WithConstantsAsFallback(frozen, objective, variables);
  TrainingGraph training;
  TF_RETURN_IF_ERROR(
      build::Catching([&] { training = BuildTraining(std::move(frozen), weights, options); }));
  return training;
}

}  // namespace graphrun
