// graphrun grad --minimize
#include "cli/console.h"
#include "cli/grad.h"
#include "cli/json_reports.h"
#include "cli/suggested_command.h"
#include "cli/training_flags.h"
#include "compat/write_graph_def.h"
#include "runtime/graph/export.h"
#include "runtime/io/escape.h"
#include "runtime/training/minimize.h"

namespace graphrun::cli {
namespace {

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
  TF_ASSIGN_OR_RETURN(const MinimizeOptions options,
                      MinimizeOptionsOf(flags, job.names, job.restoring));
  TF_ASSIGN_OR_RETURN(const TrainingGraph training, Minimize(job.model, options));
  TF_ASSIGN_OR_RETURN(const std::string command, SuggestedTraining(flags, training));
  TF_ASSIGN_OR_RETURN(const std::string bytes, ExportGraph(training.graph));
  TF_RETURN_IF_ERROR(compat::WriteGraphDef(flags.out, bytes));
  return PrintReportOn(flags.out, flags.json ? TrainingJson(training, options.objective, command)
                                             : TrainingText(training, options.objective, command));
}

}  // namespace graphrun::cli
