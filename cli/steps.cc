#include "cli/steps.h"

#include <algorithm>

#include "cli/console.h"
#include "cli/held_signals.h"
#include "cli/progress.h"
#include "runtime/training/batches.h"

namespace graphrun::cli {
namespace {

// How far past the deadline saving may take, or an op of a fetch that holds it up.
constexpr std::chrono::minutes kTimeToSave{10};

// None without --batch.
StatusOr<std::optional<Batches>> BatchesOf(const RunFlags& flags, const Call& call) {
  if (flags.batch == 0) return std::nullopt;
  const Graph& graph = *call.model.graph;
  TF_ASSIGN_OR_RETURN(Batches batches, Batches::Of(graph, call.feeds, flags.batch, flags.seed));
  std::vector<std::string> names;
  for (const size_t position : batches.cut()) {
    const auto& [tensor, value] = call.feeds[position];
    names.push_back(call.names.NameInput(tensor).name);
    const PartialTensorShape declared = DeclaredShape(graph, *tensor.node);
    if (call.fetches.empty() || declared.IsCompatibleWith(value.shape())) continue;
    return errors::InvalidArgument("the fetches get the whole feeds, but '", names.back(),
                                   "' takes ", declared, " and is fed ", value.shape());
  }
  ReportNote(StrCat("drawing batches of ", flags.batch, " from the ", batches.examples(),
                    " rows of '", StrJoin(names, "', '"), "'"));
  return batches;
}

class StepLoop {
 public:
  StepLoop(const Flags& flags, Call& call, Deadline& deadline)
      : flags_(flags), call_(call), deadline_(deadline), progress_(flags.call.steps) {
    if (flags.run.save) signals_.emplace();
  }

  Status Run(Callable& step, Callable* fetch, const Results& destination) {
    TF_ASSIGN_OR_RETURN(std::optional<Batches> batches, BatchesOf(flags_.run, call_));
    const std::vector<Tensor> values = call_.FeedValues();
    std::vector<Tensor> batch = values;
    Status stop;  // What went wrong between two steps, which leaves the variables fit to be saved.
    while (done_ < flags_.call.steps) {
      if (signals_)
        stop = signals_->HasCome() ? errors::Cancelled("interrupted") : deadline_.Check();
      if (!stop.ok()) break;
      if (batches) {
        TF_ASSIGN_OR_RETURN(batch, batches->Next());
      }
      TF_RETURN_IF_ERROR(Step(step, batch));
      if (is_out_of_data_) break;
      if (IsDue(flags_.run.save_every)) TF_RETURN_IF_ERROR(Save());
      if (IsDue(flags_.run.print_every)) stop = PrintFetches(*fetch, values, destination);
      if (!stop.ok() || is_out_of_data_) break;
      progress_.Show(done_);
    }
    if (is_out_of_data_) {
      Note(StrCat("the data ran out after step ", done_, " of ", flags_.call.steps));
    }
    return flags_.run.save ? Finish(stop) : stop;
  }

 private:
  bool IsDue(int64_t period) const { return period > 0 && done_ % period == 0; }

  // Lets a step that takes about as long as those before it come to its end.
  void MakeTimeForAStep() { deadline_.Extend(4 * longest_step_); }

  Status Step(Callable& step, const std::vector<Tensor>& batch) {
    const auto start = std::chrono::steady_clock::now();
    // A step that is cut short has changed some variables and not others.
    Status status = step.Run(batch, &results_, flags_.run.save ? RunOptions() : call_.run_options);
    is_out_of_data_ = done_ > 0 && IsEndOfData(*call_.model.graph, status);
    if (is_out_of_data_) return OkStatus();
    if (!status.ok()) {
      if (saved_ > 0) Note(StrCat("'", *flags_.run.save, "' holds the state after step ", saved_));
      return flags_.call.steps > 1 ? errors::WithContext(status, "step ", done_ + 1) : status;
    }
    ++done_;
    if (const auto time = std::chrono::steady_clock::now() - start;
        flags_.run.save && time > longest_step_) {
      longest_step_ = time;
      MakeTimeForAStep();
    }
    return OkStatus();
  }

  Status PrintFetches(Callable& fetch, const std::vector<Tensor>& values,
                      const Results& destination) {
    if (flags_.run.save) deadline_.Extend(kTimeToSave);
    const Status status = fetch.Run(values, &results_, call_.run_options);
    MakeTimeForAStep();
    is_out_of_data_ = IsEndOfData(*call_.model.graph, status);
    if (is_out_of_data_) return OkStatus();
    TF_RETURN_IF_ERROR(status);
    progress_.Erase();
    return destination.PrintStep(done_, results_);
  }

  Status Save() {
    if (saved_ == done_) return OkStatus();
    deadline_.Extend(kTimeToSave);
    TF_RETURN_IF_ERROR(SaveCheckpoint(call_.model, call_.session, *flags_.run.save));
    MakeTimeForAStep();
    saved_ = done_;
    return OkStatus();
  }

  Status Finish(const Status& stop) {
    if (!stop.ok() && done_ == 0) {
      Note("stopped before the first step, and saved nothing");
      return stop;
    }
    if (const Status status = Save(); !status.ok()) {
      if (!signals_->HasCome()) return status;
      ReportError(status);  // The signal will end the process before any caller can.
    } else if (!stop.ok() || signals_->HasCome()) {
      Note(StrCat("stopped after step ", done_, " of ", flags_.call.steps, ", and saved '",
                  *flags_.run.save, "'"));
    }
    return stop;
  }

  void Note(const std::string& message) {
    progress_.Erase();
    ReportNote(message);
  }

  const Flags& flags_;
  Call& call_;
  Deadline& deadline_;
  std::optional<HeldSignals> signals_;  // With --save.
  Progress progress_;
  std::vector<Tensor> results_;
  bool is_out_of_data_ = false;
  int64_t done_ = 0;
  int64_t saved_ = -1;  // The step whose state the checkpoint holds.
  std::chrono::steady_clock::duration longest_step_{};
};

}  // namespace

// Other ops may be out of range too. An error names the op of the node that failed.
bool IsEndOfData(const Graph& graph, const Status& status) {
  if (status.code() != absl::StatusCode::kOutOfRange) return false;
  return std::ranges::any_of(WithFunctionBodies(graph.nodes()), [&](const Node* node) {
    return IsPipelineEnd(*node) &&
           status.message().find(StrCat("' (", node->op(), ")")) != std::string::npos;
  });
}

Status RunSteps(const Flags& flags, Call& call, Callable& step, Callable* fetch,
                const Results& destination, Deadline& deadline) {
  return StepLoop(flags, call, deadline).Run(step, fetch, destination);
}

}  // namespace graphrun::cli
