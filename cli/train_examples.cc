// The examples of `graphrun train`.
#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/row_flags.h"
#include "cli/train.h"
#include "runtime/io/file_system.h"
#include "runtime/io/top_classes.h"
#include "runtime/training/row_examples.h"

namespace graphrun::cli {
namespace {

// Takes the labels out of `arguments`, if they are text that may name their classes. Feeds are read
// in the dtype of their tensor, which would refuse that.
StatusOr<std::optional<TrainingInput>> TakeNamedLabels(const TensorNames& names, bool has_classes,
                                                       std::vector<std::string>& arguments) {
  const std::string start = StrCat(kLabelsKey, "=");
  const auto argument = std::ranges::find_if(
      arguments, [&start](const std::string& each) { return each.starts_with(start); });
  if (argument == arguments.end()) return std::nullopt;
  TF_ASSIGN_OR_RETURN(const NamedTensor labels, names.Find(kLabelsKey, Role::kInput));
  const std::string source = argument->substr(start.size());
  FeedTarget target = names.TargetOf(labels);
  const std::optional<std::string> path = FileOfFeed(source, target.dtype);
  if ((path && !IsFile(*path)) || (!has_classes && ReadFeed(source, target).ok()))
    return std::nullopt;

  target.dtype = DT_STRING;
  target.shape = {kUnknownDim};
  const StatusOr<Tensor> text = ReadFeed(source, target, ReportNote);
  // A file of any other kind would be one string.
  if (!text.ok() || text->NumElements() < 2) return std::nullopt;
  arguments.erase(argument);
  return TrainingInput{kLabelsKey, labels.tensor, *text};
}

}  // namespace

StatusOr<Examples> ReadTrainingExamples(const TrainFlags& flags, FineTuning& tuning,
                                        CommandFiles& files) {
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(tuning.trainable(), std::nullopt));
  AddFedFiles(names, flags, files);
  std::vector<std::string> classes;
  if (flags.run.labels) {
    TF_ASSIGN_OR_RETURN(classes, ReadLabels(*flags.run.labels));
  }

  std::vector<TrainingInput> inputs;
  std::vector<std::string> arguments = flags.call.feeds;
  if (tuning.options().loss) {
    TF_ASSIGN_OR_RETURN(std::optional<TrainingInput> labels,
                        TakeNamedLabels(names, !classes.empty(), arguments));
    if (labels) inputs.push_back(*std::move(labels));
  }
  FileAccess unused;
  TF_ASSIGN_OR_RETURN(const Feeds feeds, ResolveFeeds(names, arguments, unused));
  for (const auto& [tensor, value] : feeds) {
    inputs.push_back({names.NameInput(tensor).name, tensor, value});
  }
  if (!flags.rows.empty()) {
    TF_ASSIGN_OR_RETURN(const InputPaths paths, FindInputPaths(flags.rows, ReportNote));
    AddRowFiles(paths, files);
    FeedOptions options = flags.row_options;
    options.note = ReportNote;
    TF_ASSIGN_OR_RETURN(const std::vector<TrainingInput> columns,
                        ReadRowExamples(tuning, paths, options, inputs, !classes.empty()));
    inputs.insert(inputs.end(), columns.begin(), columns.end());
  }
  return tuning.Accept(std::move(inputs), classes, ReportNote);
}

}  // namespace graphrun::cli
