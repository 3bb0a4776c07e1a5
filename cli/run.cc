// graphrun run
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "runtime/training/batches.h"

namespace graphrun::cli {
namespace {

// So that a classifier can be tried with nothing but a picture.
Status CompleteImageCall(const Flags& flags, Call& call) {
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*call.model.graph));
  if (call.fetches.empty() && flags.call.targets.empty()) {
    TF_RETURN_IF_ERROR(call.FetchLikeliestOutput(view));
  }
  Endpoints endpoints;
  for (const Fetch& fetch : call.fetches) endpoints.fetches.push_back(fetch.tensor);
  for (const std::string& target : flags.call.targets) {
    TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(), call.model.graph->FindNode(target));
  }
  return AddImages(call.names, view, std::move(endpoints), flags.run, call.feeds);
}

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

Status RunSteps(const Flags& flags, const Call& call, Callable& step, Callable* fetch,
                const Results& destination) {
  TF_ASSIGN_OR_RETURN(std::optional<Batches> batches, BatchesOf(flags.run, call));
  const std::vector<Tensor> values = call.FeedValues();
  std::vector<Tensor> batch = values;
  std::vector<Tensor> results;
  Progress progress(flags.call.steps);
  for (int64_t done = 0; done < flags.call.steps;) {
    if (batches) {
      TF_ASSIGN_OR_RETURN(batch, batches->Next());
    }
    const Status status = step.Run(batch, &results, call.run_options);
    ++done;
    if (flags.call.steps > 1) TF_RETURN_IF_ERROR(errors::WithContext(status, "step ", done));
    TF_RETURN_IF_ERROR(status);
    if (flags.run.print_every > 0 && done % flags.run.print_every == 0) {
      TF_RETURN_IF_ERROR(fetch->Run(values, &results, call.run_options));
      progress.Erase();
      TF_RETURN_IF_ERROR(destination.PrintStep(done, results));
    }
    progress.Show(done);
  }
  return OkStatus();
}

}  // namespace

Status Run(const Flags& flags) {
  Deadline deadline(flags.call.timeout);
  TF_ASSIGN_OR_RETURN(Call call, Call::FromFlags(flags, deadline.run_options()));
  const std::optional<std::string>& save = flags.run.save;
  if (!flags.run.images.empty()) TF_RETURN_IF_ERROR(CompleteImageCall(flags, call));
  if (call.fetches.empty() && flags.call.targets.empty() && !save) {
    return UsageError(StrCat(
        "nothing to run: give a --fetch", call.model.signatures.empty() ? "" : ", a --signature",
        " or a --target. 'graphrun inspect ", flags.model.path, "' lists the likely outputs."));
  }

  // Whatever can be found wrong is found before the steps, which may take hours.
  std::shared_ptr<Callable> step;
  std::shared_ptr<Callable> fetch;
  if (!flags.call.targets.empty()) {
    TF_ASSIGN_OR_RETURN(step, call.Prepare({}, flags.call.targets));
  }
  if (!call.fetches.empty()) {
    TF_ASSIGN_OR_RETURN(fetch, call.Prepare(call.fetches, {}));
  }
  TF_ASSIGN_OR_RETURN(const Results destination, Results::For(call.fetches, flags.run));
  if (save) TF_RETURN_IF_ERROR(CheckSavable(call.model, call.session, *save));

  TF_RETURN_IF_ERROR(call.Initialize());
  if (step) TF_RETURN_IF_ERROR(RunSteps(flags, call, *step, fetch.get(), destination));
  if (save) TF_RETURN_IF_ERROR(SaveCheckpoint(call.model, call.session, *save, call.run_options));
  std::vector<Tensor> results;
  if (fetch) TF_RETURN_IF_ERROR(fetch->Run(call.FeedValues(), &results, call.run_options));
  deadline.Lift();
  return destination.Deliver(results);
}

}  // namespace graphrun::cli
