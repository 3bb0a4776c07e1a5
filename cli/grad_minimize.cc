// graphrun grad --minimize
#include "cli/console.h"
#include "cli/grad.h"
#include "cli/json_reports.h"
#include "cli/suggested_command.h"
#include "compat/write_graph_def.h"
#include "runtime/graph/export.h"
#include "runtime/io/escape.h"
#include "runtime/training/minimize.h"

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
  return flags.loss.empty() ? std::nullopt : std::optional(LossKind::kSquaredError);
}

StatusOr<MinimizeOptions> OptionsOf(const GradJob& job) {
  const GradFlags& flags = job.flags.grad;
  MinimizeOptions options{.weights = flags.xs, .restoring = job.restoring};
  options.ignores_missing_gradients |= flags.ignores_missing_gradients;
  TF_ASSIGN_OR_RETURN(options.optimizer, OptimizerOf(flags.training));
  TF_ASSIGN_OR_RETURN(options.loss, LossOf(flags.training));
  TF_ASSIGN_OR_RETURN(const NamedTensor objective, job.names.Find(flags.ys.front(), Role::kOutput));
  options.objective = objective.tensor.name();
  for (const std::string& name : job.flags.call.fetches) {
    TF_ASSIGN_OR_RETURN(const NamedTensor kept, job.names.Find(name, Role::kOutput));
    options.restoring.outputs.push_back(kept.tensor.name());
  }
  return options;
}

std::string TrainingText(const TrainingGraph& training, const std::string& output,
                         const std::string& command) {
  std::vector<std::vector<std::string>> rows = {{"init", Escaped(training.init)},
                                                {"train", Escaped(training.train)},
                                                {"loss", Escaped(training.loss)}};
  if (!training.labels.empty()) {
    rows.push_back({"output", Escaped(output)});
    rows.push_back({"labels", Escaped(training.labels)});
  }
  rows.push_back({"learning rate", Escaped(training.learning_rate)});
  for (const TrainingGraph::Weight& weight : training.weights) {
    rows.push_back({"trains", Escaped(weight.name) + (weight.is_sparse ? "  (by rows)" : "")});
  }
  return StrCat(FormatTable(rows), "\nTo train it\n  ", command, "\n");
}

}  // namespace

Status GradMinimize(const GradJob& job) {
  const Flags& flags = job.flags;
  TF_ASSIGN_OR_RETURN(const MinimizeOptions options, OptionsOf(job));
  TF_ASSIGN_OR_RETURN(const TrainingGraph training, Minimize(job.model, options));
  TF_ASSIGN_OR_RETURN(const std::string command, SuggestedTraining(flags, training));
  TF_ASSIGN_OR_RETURN(const std::string bytes, ExportGraph(training.graph));
  TF_RETURN_IF_ERROR(compat::WriteGraphDef(flags.out, bytes));
  return PrintReportOn(flags.out, flags.json ? TrainingJson(training, options.objective, command)
                                             : TrainingText(training, options.objective, command));
}

}  // namespace graphrun::cli
