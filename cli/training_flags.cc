#include "cli/training_flags.h"

namespace graphrun::cli {
namespace {

StatusOr<OptimizerOptions> OptimizerOf(const MinimizeFlags& flags) {
  OptimizerOptions options{.learning_rate = flags.learning_rate, .nesterov = flags.nesterov};
  if (flags.optimizer == "sgd") options.kind = OptimizerKind::kSgd;
  if (flags.optimizer == "momentum") options.kind = OptimizerKind::kMomentum;
  if (options.kind != OptimizerKind::kMomentum && (flags.momentum || flags.nesterov)) {
    return UsageError("--momentum and --nesterov need --optimizer momentum");
  }
  if (options.kind != OptimizerKind::kAdam && (flags.beta1 || flags.beta2 || flags.epsilon)) {
    return UsageError("--beta1, --beta2 and --epsilon need --optimizer adam");
  }
  options.momentum = flags.momentum.value_or(options.momentum);
  options.beta1 = flags.beta1.value_or(options.beta1);
  options.beta2 = flags.beta2.value_or(options.beta2);
  options.epsilon = flags.epsilon.value_or(options.epsilon);
  return options;
}

StatusOr<std::optional<LossKind>> LossOf(const MinimizeFlags& flags) {
  if (flags.loss == "cross-entropy") {
    return flags.one_hot ? LossKind::kOneHotCrossEntropy : LossKind::kCrossEntropy;
  }
  if (flags.one_hot) return UsageError("--one-hot needs --loss cross-entropy");
  if (flags.probabilities) return UsageError("--probabilities needs --loss cross-entropy");
  return flags.loss.empty() ? std::nullopt : std::optional(LossKind::kSquaredError);
}

}  // namespace

std::vector<Flag*> AddTrainingFlags(FlagSet& set, Flags& flags) {
  MinimizeFlags& training = flags.grad.training;
  return {
      &set.Text("--loss", "KIND", training.loss, "Add a cross-entropy or squared-error loss")
           .OneOf({"cross-entropy", "squared-error"}),
      &set.Switch("--one-hot", training.one_hot, "Its labels have a column for each class"),
      &set.Switch("--probabilities", training.probabilities,
                  "The output is no logits, though no softmax gives it"),
      &set.Text("--optimizer", "NAME", training.optimizer, "sgd, momentum or adam (the default)")
           .OneOf({"sgd", "momentum", "adam"}),
      &set.Number("--learning-rate", "X", training.learning_rate,
                  "Default: 0.001 for adam, or else 0.01"),
      &set.Number("--momentum", "X", training.momentum, "For momentum (default: 0.9)"),
      &set.Switch("--nesterov", training.nesterov, "For momentum: use Nesterov's form"),
      &set.Number("--beta1", "X", training.beta1, "For adam (default: 0.9)"),
      &set.Number("--beta2", "X", training.beta2, "For adam (default: 0.999)"),
      &set.Number("--epsilon", "X", training.epsilon, "For adam (default: 1e-7)"),
      &set.Repeated("--keep", "TENSOR", flags.call.fetches,
                    "Keep another output where the model is frozen")};
}

void AddIgnoreMissingGradientsFlag(FlagSet& set, GradFlags& flags) {
  set.Switch("--ignore-missing-gradients", flags.ignores_missing_gradients,
             "Take the ordinary gradient where a custom one is missing");
}

StatusOr<MinimizeOptions> MinimizeOptionsOf(const Flags& flags, const TensorNames& names,
                                            FreezeOptions restoring) {
  const GradFlags& grad = flags.grad;
  MinimizeOptions options{.is_probability = grad.training.probabilities,
                          .weights = grad.xs,
                          .restoring = std::move(restoring)};
  options.ignores_missing_gradients |= grad.ignores_missing_gradients;
  TF_ASSIGN_OR_RETURN(options.optimizer, OptimizerOf(grad.training));
  TF_ASSIGN_OR_RETURN(options.loss, LossOf(grad.training));
  if (!grad.ys.empty()) {
    TF_ASSIGN_OR_RETURN(const NamedTensor objective, names.Find(grad.ys.front(), Role::kOutput));
    options.objective = objective.tensor.name();
  }
  for (const std::string& name : flags.call.fetches) {
    TF_ASSIGN_OR_RETURN(const NamedTensor kept, names.Find(name, Role::kOutput));
    options.restoring.outputs.push_back(kept.tensor.name());
  }
  return options;
}

}  // namespace graphrun::cli
