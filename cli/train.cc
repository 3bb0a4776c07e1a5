// graphrun train
#include "cli/train.h"

#include "absl/strings/str_format.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/held_signals.h"
#include "cli/model.h"
#include "cli/progress.h"
#include "cli/row_flags.h"
#include "cli/training_flags.h"
#include "compat/write_graph_def.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/staged_folder.h"
#include "runtime/model/resolve_as_of.h"

namespace graphrun::cli {
namespace {

constexpr char kTrainFooter[] =
    R"(Trains the model's weights on the examples, and writes a SavedModel with the same signatures,
functions and assets. An --out that ends in .pb or .pbtxt gets a frozen graph instead.

Give each input of the model, and 'labels', a --feed with a row for each example. Or give INPUTs as
for 'score': tables with a column 'label', or pictures in a folder for each class.

After Ctrl-C or SIGTERM, the same command goes on from where it stopped.

Examples:
  graphrun train exported/ --feed x=x.npy --feed labels=y.npy --loss cross-entropy -o tuned
  graphrun train exported/ table.csv --column label=churned --loss cross-entropy -o tuned
  graphrun train exported/ photos/ --loss cross-entropy --epochs 5 --validation 0.2 -o tuned
  graphrun train frozen.pb --feed data.npz --loss squared-error --wrt 'dense/*' -o tuned.pb)";

constexpr double kUsualSaveInterval = 300;

bool WritesGraphDef(const TrainFlags& flags) {
  return flags.out.ends_with(".pb") || flags.out.ends_with(".pbtxt");
}

std::string EpochLine(const TrainFlags& flags, const EpochFigures& figures) {
  std::string line = flags.json ? StrCat(R"({"epoch": )", figures.epoch)
                                : StrCat("epoch ", figures.epoch, "/", flags.epochs);
  const auto add = [&](const char* key, const char* words, std::optional<double> value) {
    if (!value) return;
    line += flags.json ? absl::StrFormat(R"(, "%s": %.9g)", key, *value)
                       : absl::StrFormat("  %s %#.4g", words, *value);
  };
  add("loss", "loss", figures.training.loss);
  add("accuracy", "accuracy", figures.training.accuracy);
  if (figures.validation) {
    add("validation_loss", "validation loss", figures.validation->loss);
    add("validation_accuracy", "validation accuracy", figures.validation->accuracy);
  }
  return line + (flags.json ? "}\n" : "\n");
}

std::string PlanOfTraining(const FineTuning& tuning, const Epochs::Layout& layout) {
  const std::vector<TrainingGraph::Weight>& weights = tuning.training().weights;
  return StrCat(
      "training ",
      weights.size() == 1 ? StrCat("'", weights.front().name, "'")
                          : StrCat(weights.size(), " weights, from '", weights.front().name,
                                   "' to '", weights.back().name, "',"),
      " on ", layout.examples - layout.held_out, " examples in batches of ", layout.batch,
      layout.held_out > 0 ? StrCat("; ", layout.held_out, " more are for validation") : "");
}

StatusOr<FineTuning> PrepareFineTuning(const TrainFlags& flags, const Model& model,
                                       const SessionOptions& session, SavedState initial) {
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  if (!names.signature() && !model.signatures.empty() && flags.grad.ys.empty()) {
    return UsageError("the model has no default signature; choose one with --signature");
  }
  TF_ASSIGN_OR_RETURN(
      MinimizeOptions options,
      MinimizeOptionsOf(flags, names,
                        {.inits = flags.call.inits, .session = session, .warn = ReportWarning}));
  if (options.objective.empty()) {
    TF_ASSIGN_OR_RETURN(options.objective, UsualObjective(model, names.signature()));
    if (!names.signature()) {
      ReportNote(StrCat("taking the likeliest output, '", options.objective,
                        "'; choose another with --of"));
    }
  }
  return FineTuning::Of(model, names.signature(), std::move(options), std::move(initial));
}

Status CheckTrainingOutputs(const TrainFlags& flags, FineTuning& tuning, CommandFiles& files) {
  if (WritesGraphDef(flags)) {
    TF_RETURN_IF_ERROR(files.AddOutput(flags.out, "--out"));
    TF_RETURN_IF_ERROR(CheckWritable(flags.out));
    TF_RETURN_IF_ERROR(tuning.CheckFreezable());
  } else {
    TF_RETURN_IF_ERROR(tuning.CheckSavable(flags.out));
  }
  if (!flags.run.save) return OkStatus();
  if (IsWithin(*flags.run.save, flags.out)) return UsageError("--save must lie outside of --out");
  TF_RETURN_IF_ERROR(files.AddCheckpointOutput(*flags.run.save));
  return tuning.CheckCheckpointable(*flags.run.save);
}

class TrainingJob {
 public:
  TrainingJob(const TrainFlags& flags, FineTuning& tuning, Trainer& trainer)
      : flags_(flags),
        tuning_(tuning),
        trainer_(trainer),
        folder_(ResumeFolderFor(flags.out)),
        first_step_(trainer.steps_done()),
        progress_(trainer.total_steps() - first_step_) {}

  Status Run() {
    const Status status = RunToTheEnd();
    progress_.Erase();
    // A signal ends the process before any caller could say what went wrong.
    if (!status.ok() && signals_.HasCome()) ReportError(status);
    return status;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Status RunToTheEnd() {
    const std::chrono::duration<double> interval(flags_.save_interval.value_or(kUsualSaveInterval));
    while (!trainer_.IsDone()) {
      if (signals_.HasCome()) return Stop(OkStatus());
      if (Clock::now() - last_save_ >= interval) TF_RETURN_IF_ERROR(SavePoint());
      TF_ASSIGN_OR_RETURN(const std::optional<EpochFigures> figures, trainer_.Step());
      progress_.Show(trainer_.steps_done() - first_step_);
      if (!figures) continue;
      progress_.Erase();
      if (const Status status = Print(EpochLine(flags_, *figures)); !status.ok()) {
        return Stop(signals_.HasCome() ? OkStatus() : status);
      }
    }
    if (const Status status = WriteResult(); !status.ok()) return Stop(status);
    RemoveResumePoint(folder_);
    ReportNote(StrCat("wrote '", flags_.out, "'"));
    return OkStatus();
  }

  // The model comes last, since a folder that is written cannot be written again.
  Status WriteResult() {
    TF_RETURN_IF_ERROR(tuning_.TakeWeights(trainer_.session()));
    if (flags_.run.save) TF_RETURN_IF_ERROR(tuning_.SaveAsCheckpoint(*flags_.run.save));
    if (!WritesGraphDef(flags_)) return tuning_.Save(flags_.out);
    TF_ASSIGN_OR_RETURN(const std::string bytes, tuning_.Frozen());
    return compat::WriteGraphDef(flags_.out, bytes);
  }

  Status SavePoint() {
    TF_ASSIGN_OR_RETURN(const ResumePoint point, trainer_.Point());
    TF_RETURN_IF_ERROR(WriteResumePoint(folder_, point));
    last_save_ = Clock::now();
    return OkStatus();
  }

  // Keeps the steps that are done, and passes on the `cause`.
  Status Stop(const Status& cause) {
    progress_.Erase();
    const Status saved = SavePoint();
    if (!saved.ok() && cause.ok()) return saved;
    if (!saved.ok()) ReportWarning(saved.error_message());
    if (saved.ok()) {
      ReportNote(StrCat("stopped after step ", trainer_.steps_done(), " of ",
                        trainer_.total_steps(), ", and saved '", folder_,
                        "'; the same command goes on from there"));
    }
    return cause;
  }

  const TrainFlags& flags_;
  FineTuning& tuning_;
  Trainer& trainer_;
  std::string folder_;
  int64_t first_step_;
  HeldSignals signals_;
  Progress progress_;
  Clock::time_point last_save_ = Clock::now();
};

Status DoTrain(const TrainFlags& flags) {
  if (flags.grad.training.loss.empty() && flags.grad.ys.empty()) {
    return UsageError("give a --loss, or name the graph's own with --of");
  }
  if (flags.grad.ys.size() > 1) return UsageError("give one --of");
  TF_ASSIGN_OR_RETURN(SessionOptions session, SessionOptionsOf(flags.call));
  session.soft_placement = !flags.model.strict;
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model, session.device));
  session.as_of = ResolveAsOf(model, session.as_of);
  const std::string folder = ResumeFolderFor(flags.out);
  TF_ASSIGN_OR_RETURN(std::optional<ResumePoint> point, ReadResumePoint(folder));
  TF_ASSIGN_OR_RETURN(FineTuning tuning, PrepareFineTuning(flags, model, session,
                                                           point ? point->initial : SavedState()));
  CommandFiles files = CommandFiles::Of(model, flags);
  TF_ASSIGN_OR_RETURN(Examples examples, ReadTrainingExamples(flags, tuning, files));
  TF_RETURN_IF_ERROR(CheckTrainingOutputs(flags, tuning, files));

  const TrainerOptions options{flags.epochs, flags.run.batch, flags.validation.value_or(0),
                               static_cast<uint64_t>(flags.run.seed)};
  const bool resumes = point.has_value();
  StatusOr<Trainer> trainer =
      Trainer::Start(tuning, std::move(examples), options, std::move(point));
  if (resumes && errors::IsFailedPrecondition(trainer.status())) {
    return errors::FailedPrecondition("cannot resume from '", folder,
                                      "': ", trainer.status().message(),
                                      "; remove that folder to start anew");
  }
  TF_RETURN_IF_ERROR(trainer.status());
  ReportNote(PlanOfTraining(tuning, trainer->layout()));
  if (resumes)
    ReportNote(StrCat("resuming after step ", trainer->steps_done(), " from '", folder, "'"));
  return TrainingJob(flags, tuning, *trainer).Run();
}

void DeclareTrain(FlagSet& set, TrainFlags& flags) {
  const auto is_path = [](const std::string& out) { return out.empty() ? "expected a path" : ""; };
  set.Text("-o,--out", "FOLDER", flags.out, "A new or empty folder, or FILE.pb for a frozen graph")
      .Check(is_path)
      .Required();
  set.Repeated("--feed", "TENSOR=SOURCE", flags.call.feeds,
               "The examples of an input, or 'labels'");
  set.Text("--labels", "FILE", flags.run.labels, "Name the classes, by a line each");
  set.Repeated("--of", "TENSOR", flags.grad.ys, "The output to train, or without --loss the loss");
  set.Repeated("--wrt", "NAME", flags.grad.xs, "Train only these weights, such as 'dense/*'");
  set.WholeNumber("--epochs", "N", flags.epochs, "Go through the examples N times (default: 1)", 1);
  set.WholeNumber("--batch", "N", flags.run.batch, "Examples for each step (default: 32)", 1);
  set.Number("--validation", "SHARE", flags.validation, "Hold out this share, such as 0.2");
  set.WholeNumber("--seed", "N", flags.run.seed, "Choose that share, and the order (default: 0)");
  AddTrainingFlags(set, flags);
  AddRowFlags(set, flags.row_options);
  AddIgnoreMissingGradientsFlag(set, flags.grad);
  set.Text("--save", "PREFIX", flags.run.save, "Also write a checkpoint with the model's own keys");
  set.Seconds("--save-interval", "SECONDS", flags.save_interval,
              "Save a point to resume from this often (default: 300)");
  AddInitFlag(set, flags.call);
  AddEngineFlags(set, flags.call);
  AddAllowReadFlag(set, flags.call);
  AddJsonFlag(set, flags.json);
  AddModelFlags(set, flags);
  set.Repeated("INPUT", "", flags.rows, "Rows of examples: files, folders, patterns or -");
}

}  // namespace

const Command kTrain = {"train", "Fine-tune a model on examples", kTrainFooter,
                        Bind<TrainFlags, DeclareTrain, DoTrain>};

}  // namespace graphrun::cli
