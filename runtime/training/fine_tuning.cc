#include "runtime/training/fine_tuning.h"

#include <algorithm>

#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/model_summary.h"
#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/model/embed_state.h"
#include "runtime/model/object_variables.h"
#include "runtime/registry/variable.h"
#include "runtime/training/labels.h"
#include "runtime/training/serving_signature.h"

namespace graphrun {
namespace {

std::string OptimizerText(const OptimizerOptions& options) {
  const std::string rate = StrCat(" at ", LearningRateOf(options));
  if (options.kind == OptimizerKind::kSgd) return "sgd" + rate;
  if (options.kind == OptimizerKind::kMomentum) {
    return StrCat(options.nesterov ? "nesterov " : "momentum ", options.momentum, rate);
  }
  return StrCat("adam (", options.beta1, ", ", options.beta2, ", ", options.epsilon, ")", rate);
}

// Null if the signature has none.
const Signature::Argument* InputOfSignature(const Model& model, Output tensor) {
  for (const Signature::Argument& input : model.signatures.front().inputs) {
    if (TensorNamed(*model.graph, input.tensor) == tensor) return &input;
  }
  return nullptr;
}

Status DropUnusedInputs(const Graph& graph, const std::string& loss,
                        std::vector<TrainingInput>& inputs, const WarningHandler& note) {
  Endpoints endpoints;
  TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), graph.FindTensor(loss));
  for (const TrainingInput& input : inputs) endpoints.feeds.push_back(input.tensor);
  absl::flat_hash_set<Output> read;
  for (const Node* node : NeededNodes(graph, endpoints)) {
    read.insert(node->inputs().begin(), node->inputs().end());
  }
  std::erase_if(inputs, [&](const TrainingInput& input) {
    if (read.contains(input.tensor)) return false;
    if (note) note(StrCat("the loss does not depend on '", input.name, "'"));
    return true;
  });
  return OkStatus();
}

// The shared names of the variables that loading the model sets, after it has restored them.
absl::flat_hash_set<std::string> NamesOfResetVariables(const Model& model) {
  Endpoints loading;
  for (const std::string& name : model.init_targets) {
    if (const Node* node = model.graph->NodeNamed(name)) loading.targets.push_back(node);
  }
  absl::flat_hash_set<std::string> names;
  for (const Node* node : NeededNodes(*model.graph, loading)) {
    if (!HasTrait<trait::Initializes>(*node) || node->num_inputs() == 0) continue;
    const NodeInfo& state = *BehindIdentities(node->input(0)).node->info();
    if (DeclaresVariable(state)) names.insert(VariableName(state));
  }
  return names;
}

}  // namespace

StatusOr<std::string> UsualObjective(const Model& model,
                                     const std::optional<Signature>& signature) {
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  if (!signature) {
    for (const OutputInfo& output : SummarizeCall(model, view, {}, {}).outputs) {
      if (DataTypeIsFloating(output.dtype)) return output.tensor.name();
    }
    return errors::InvalidArgument("the graph has no likely output to train; name one with --of");
  }
  std::vector<std::string> keys;
  std::string tensor;
  for (const Signature::Argument& output : signature->outputs) {
    if (!DataTypeIsFloating(CompleteArgument(view, output).dtype)) continue;
    keys.push_back(output.key);
    tensor = output.tensor;
  }
  if (keys.size() == 1) return tensor;
  return errors::InvalidArgument("say with --of which output to train; the floating ones of '",
                                 signature->name,
                                 "' are: ", keys.empty() ? "none" : StrJoin(keys, ", "));
}

StatusOr<FineTuning> FineTuning::Of(Model model, std::optional<Signature> signature,
                                    MinimizeOptions options, SavedState initial) {
  const FreezeOptions& restoring = options.restoring;
  TF_ASSIGN_OR_RETURN(Session session,
                      CreateSession(model, restoring.session, restoring.run, restoring.warn));
  FineTuning tuning(std::move(model), std::move(session));
  tuning.signature_ = std::move(signature);
  tuning.options_ = std::move(options);
  TF_RETURN_IF_ERROR(tuning.Initialize(std::move(initial)));
  TF_RETURN_IF_ERROR(tuning.AddTraining());
  return tuning;
}

Status FineTuning::Initialize(SavedState initial) {
  std::vector<std::string> inits = options_.restoring.inits;
  if (inits.empty()) {
    TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model_.graph));
    TF_ASSIGN_OR_RETURN(const Output objective, model_.graph->FindTensor(options_.objective));
    for (const OutputInfo& output : SummarizeCall(model_, view, {}, {objective}).outputs) {
      for (const Node* node : output.initializers) inits.push_back(node->name());
    }
  }
  if (inits.empty()) return OkStatus();
  for (const std::string& init : inits) {
    const Status status = session_.Run({}, {}, {init}, options_.restoring.run).status();
    TF_RETURN_IF_ERROR(errors::WithContext(status, "cannot run '", init, "'"));
  }
  for (const Node* node : model_.graph->nodes()) {
    if (!DeclaresVariable(*node->info())) continue;
    const StateKey key = {std::string(Variable::kKind), "", node->name()};
    if (const auto found = initial.find(key); found != initial.end() && !found->second.empty()) {
      TF_RETURN_IF_ERROR(session_.AssignVariable(*node, found->second.front()));
    }
    if (const StatusOr<Tensor> value = session_.ReadVariable(*node); value.ok()) {
      initial_state_[key] = {*value};
    }
  }
  return OkStatus();
}

Status FineTuning::AddTraining() {
  Signature signature = signature_.value_or(Signature{.name = "train"});
  FreezeOptions freezing{.outputs = {options_.objective}, .run = options_.restoring.run};
  for (const Signature::Argument& input : signature.inputs) freezing.inputs.push_back(input.tensor);
  // So that an archive may hold more than the loss needs.
  for (const Node* node : model_.graph->nodes()) {
    if (IsPlaceholder(*node)) freezing.targets.push_back(node->name());
  }
  TF_ASSIGN_OR_RETURN(FrozenModel frozen, Freeze(model_, session_, freezing));
  for (size_t i = 0; i < frozen.inputs.size(); ++i) signature.inputs[i].tensor = frozen.inputs[i];
  state_ = frozen.state;
  checksum_ = Crc32c(frozen.graph_def);
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Parse(std::move(frozen.graph_def)));
  TF_ASSIGN_OR_RETURN(Graph forward, ImportGraph(file));
  TF_ASSIGN_OR_RETURN(training_,
                      MinimizeFrozen(std::move(forward), FindTrainability(model_), options_));
  trainable_.graph = std::make_shared<const Graph>(std::move(training_.graph));

  if (!training_.labels.empty()) {
    // An input of the model that has this key is left to be fed by the name of its tensor.
    std::erase_if(signature.inputs, [](const auto& input) { return input.key == kLabelsKey; });
    TF_ASSIGN_OR_RETURN(const Output labels, trainable_.graph->FindTensor(training_.labels));
    signature.inputs.push_back({kLabelsKey, labels.name(), labels.dtype()});
  }
  signature.outputs = {{"loss", training_.loss}};
  trainable_.signatures = {std::move(signature)};
  for (const TrainingGraph::Weight& weight : training_.weights) {
    if (VariableOfModel(weight.name) == nullptr) constants_[weight.name] = Tensor::Scalar(0.0f);
  }
  return OkStatus();
}

std::map<std::string, std::string> FineTuning::Identity() const {
  uint32_t weights = 0;
  for (const TrainingGraph::Weight& weight : training_.weights)
    weights = Crc32c(weight.name, weights);
  const int loss = options_.loss ? static_cast<int>(*options_.loss) : -1;
  return {{"model", StrCat("#", checksum_)},
          {"choice of weights", StrCat("#", weights)},
          {"loss", StrCat("#", loss, options_.is_probability ? "p" : "", options_.objective)},
          {"--as-of", options_.restoring.session.as_of},
          {"optimiser", OptimizerText(options_.optimizer)}};
}

StatusOr<std::vector<RowInput>> FineTuning::OpenInputs(
    const std::vector<TrainingInput>& given) const {
  const Graph& graph = *model_.graph;
  Feeds fed;
  for (const TrainingInput& input : given) {
    const Output tensor = TensorNamed(graph, input.tensor.name());
    if (tensor.node != nullptr) fed.emplace_back(tensor, input.values);
  }
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(graph));
  TF_ASSIGN_OR_RETURN(const Output objective, graph.FindTensor(options_.objective));
  TF_ASSIGN_OR_RETURN(RowInputs inputs, FindRowInputs(view, signature_ ? &*signature_ : nullptr,
                                                      session_, {.fetches = {objective}}, fed));
  return std::move(inputs.open);
}

Status FineTuning::CompleteInputs(const GraphView& view, std::vector<TrainingInput>& inputs,
                                  const WarningHandler& note) const {
  TF_ASSIGN_OR_RETURN(const Output loss, view.graph().FindTensor(training_.loss));
  Endpoints endpoints{.fetches = {loss}};
  for (TrainingInput& input : inputs) {
    endpoints.feeds.push_back(input.tensor);
    const InputInfo info = DescribeInput(view, input.tensor);
    if (!info.is_training_switch()) continue;
    TF_ASSIGN_OR_RETURN(input.inference_value,
                        ParseTensorLiteral(info.inference_value, info.dtype));
  }
  std::vector<std::string> missing;
  for (const InputInfo& open : FindInputs(view, endpoints)) {
    const Signature::Argument* argument = InputOfSignature(trainable_, open.tensor);
    const std::string name = argument != nullptr ? argument->key : open.tensor.name();
    if (argument != nullptr && argument->default_value) {
      inputs.push_back({name, open.tensor, *argument->default_value});
    } else if (open.is_training_switch()) {
      TF_ASSIGN_OR_RETURN(Tensor value, ParseTensorLiteral(open.inference_value, open.dtype));
      inputs.push_back({name, open.tensor, std::move(value)});
      if (note) note(StrCat("fed '", name, "' ", open.inference_value, ", as for inference"));
    } else if (open.is_required) {
      missing.push_back(StrCat(name, " (", FormatType(open.dtype, open.shape), ")"));
    }
  }
  if (missing.empty()) return OkStatus();
  return errors::InvalidArgument("training needs a --feed for: ", StrJoin(missing, ", "));
}

StatusOr<Examples> FineTuning::Accept(std::vector<TrainingInput> inputs,
                                      const std::vector<std::string>& classes,
                                      const WarningHandler& note) {
  TF_RETURN_IF_ERROR(DropUnusedInputs(*trainable_.graph, training_.loss, inputs, note));
  std::vector<std::string> fed;
  std::optional<int64_t> label_count;
  for (TrainingInput& input : inputs) {
    if (input.tensor.node->name() != training_.labels) {
      fed.push_back(input.tensor.name());
      continue;
    }
    TF_ASSIGN_OR_RETURN(input.values, FitLabels(input.values, training_.label_spec,
                                                input.tensor.dtype(), classes, note));
    label_count = input.values.dim_size(0);
  }
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*trainable_.graph));
  TF_RETURN_IF_ERROR(CompleteInputs(view, inputs, note));
  if (!signature_) {
    std::vector<std::string> outputs = options_.restoring.outputs;
    if (options_.loss) outputs.insert(outputs.begin(), options_.objective);
    TF_ASSIGN_OR_RETURN(signature_, GuessServingSignature(model_, outputs, fed));
  }
  TF_ASSIGN_OR_RETURN(Examples examples, Examples::Of(view, std::move(inputs)));
  if (label_count.value_or(examples.size()) == examples.size()) return examples;
  return errors::InvalidArgument("there are ", examples.size(), " examples, but labels for ",
                                 *label_count);
}

const Node* FineTuning::VariableOfModel(const std::string& name) const {
  const Node* node = model_.graph->NodeNamed(name);
  return node != nullptr && DeclaresVariable(*node->info()) ? node : nullptr;
}

Model FineTuning::ForFolder() const {
  Model model = model_;
  if (model.signatures.empty()) model.signatures = {*signature_};
  return model;
}

Model FineTuning::ForGraphDef() const {
  Model model = model_;
  model.signatures = {*signature_};
  for (const std::string& kept : options_.restoring.outputs) {
    model.signatures.front().outputs.push_back({kept, kept});
  }
  return model;
}

Status FineTuning::CheckWeightsAreSaved(bool takes_constants) const {
  const absl::flat_hash_set<std::string> saved = NamesOfSavedVariables(model_);
  const absl::flat_hash_set<std::string> reset = NamesOfResetVariables(model_);
  const auto obstacle = [&](const Node* node) -> std::string_view {
    if (node == nullptr) return "lies within a function";
    if (!DeclaresVariable(*node->info())) return takes_constants ? "" : "is a constant";
    const std::string& name = VariableName(*node->info());
    if (!saved.contains(name)) return "is not in the model's checkpoint";
    return reset.contains(name) ? "is set again by the model's init op" : "";
  };
  for (const TrainingGraph::Weight& weight : training_.weights) {
    const std::string_view problem = obstacle(model_.graph->NodeNamed(weight.name));
    if (problem.empty()) continue;
    return errors::FailedPrecondition("'", weight.name, "' ", problem,
                                      ", so only a frozen graph could hold its new value; write "
                                      "one, as with -o tuned.pb, or leave it out with --wrt");
  }
  return OkStatus();
}

Status FineTuning::CheckSavable(const std::string& folder) {
  const Model model = ForFolder();
  TF_RETURN_IF_ERROR(CheckModelCanBeSaved(model, session_, folder));
  if (model.kind == ModelKind::kSavedModel) return CheckWeightsAreSaved(/*takes_constants=*/true);
  return FrozenGraphDef(model, session_, constants_).status();
}

Status FineTuning::CheckFreezable() const { return Frozen().status(); }

Status FineTuning::CheckCheckpointable(const std::string& prefix) {
  TF_RETURN_IF_ERROR(CheckWeightsAreSaved(/*takes_constants=*/false));
  return graphrun::CheckSavable(model_, session_, prefix);
}

Status FineTuning::TakeWeights(Session& trained) {
  const Graph& graph = *trainable_.graph;
  for (const TrainingGraph::Weight& weight : training_.weights) {
    TF_ASSIGN_OR_RETURN(const Node* node, graph.FindNode(weight.name));
    TF_ASSIGN_OR_RETURN(const Tensor value, trained.ReadVariable(*node));
    if (const Node* variable = VariableOfModel(weight.name)) {
      TF_RETURN_IF_ERROR(session_.AssignVariable(*variable, value));
    } else {
      constants_[weight.name] = value;
    }
  }
  for (const std::string& name : state_) {
    const Node* variable = VariableOfModel(name);
    const Node* merge = graph.NodeNamed(name);
    const Node* state = variable != nullptr && merge != nullptr ? StateFilledBy(*merge) : nullptr;
    if (state == nullptr) continue;
    // One in a branch that never ran has no value.
    if (const StatusOr<Tensor> value = trained.ReadVariable(*state); value.ok()) {
      TF_RETURN_IF_ERROR(session_.AssignVariable(*variable, *value));
    }
  }
  return OkStatus();
}

Status FineTuning::Save(const std::string& folder) {
  return SaveModel(ForFolder(), session_, folder, constants_);
}

StatusOr<std::string> FineTuning::Frozen() const {
  return FrozenGraphDef(ForGraphDef(), session_, constants_);
}

Status FineTuning::SaveAsCheckpoint(const std::string& prefix) {
  return SaveCheckpoint(model_, session_, prefix);
}

}  // namespace graphrun
