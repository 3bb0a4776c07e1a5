// graphrun run
#include <algorithm>
#include <any>
#include <tuple>

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/image_flags.h"
#include "cli/results.h"
#include "cli/steps.h"

namespace graphrun::cli {
namespace {

constexpr char kRunFooter[] =
    R"(A TENSOR is a key of the signature, or 'node:1', or 'node' for output 0. A SOURCE is one of:
  in.npy               a NumPy array
  in.npz, in.npz:NAME  an archive's only array, the one named like the tensor, or NAME
  in.csv, in.tsv       a row for each example; header:in.csv or no-header:in.csv if in doubt
  in.json, in.jsonl    nested lists, or a line for each example
  photo.jpg            for a string input, any other file's bytes; bytes:in.json for those too
  0.5, true, [[1,2]]   a literal; text needs quotes of its own: 'x="some text"'
'--feed in.npz' feeds each array to the tensor of its name. A --fetch writes .npy, .csv,
.tsv, .json or .jsonl, as the FILE's name says.

The model is restored, each --init runs, the targets run --steps times, and the fetches run once.
Without a --fetch or a --target, the fetches are the signature's outputs.

Examples:
  graphrun run model.pb --feed x=in.npy --fetch y
  graphrun run model.pb --feed 'x=[[1,2]]' --feed keep_prob=1.0 --fetch y=out.npy
  graphrun run saved_model --feed features=rows.csv
  graphrun run mobilenet.pb --image cat.jpg --mean 127.5 --scale 1/127.5 --labels labels.txt
  graphrun run model.ckpt --feed data.npz --target train --steps 100 --fetch loss --save new)";

// So that a classifier can be tried with nothing but a picture.
Status CompleteImageCall(const Flags& flags, Call& call) {
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*call.model.graph));
  TF_ASSIGN_OR_RETURN(Endpoints endpoints, call.ChooseEndpoints(view, flags.call.targets));
  // Variables may hold the mean that shows the pixels' range.
  TF_RETURN_IF_ERROR(call.Initialize());
  call.inits.clear();
  return AddImages(call.names, view, call.session, std::move(endpoints), flags.run, call.feeds);
}

Status CheckRunOutputs(const Flags& flags, const Call& call) {
  const auto has_path = [](const Fetch& fetch) { return fetch.path.has_value(); };
  if (!flags.run.save && std::ranges::none_of(call.fetches, has_path)) return OkStatus();
  CommandFiles files = call.InputFiles(flags);
  if (flags.run.save) TF_RETURN_IF_ERROR(files.AddCheckpointOutput(*flags.run.save));
  return CheckDestinations(call.fetches, files);
}

// After steps that used the data up, a loss cannot be shown any more, but weights can. It is an
// error only that a file would go unwritten.
Status FetchWhatNeedsNoData(const Flags& flags, Call& call, const Status& end_of_data,
                            Deadline& deadline) {
  std::vector<Fetch> fetched;
  std::vector<Tensor> values;
  Status unwritten;
  for (const Fetch& fetch : call.fetches) {
    TF_ASSIGN_OR_RETURN(const auto callable, call.Prepare({fetch}, {}));
    std::vector<Tensor> results;
    const Status status = callable->Run(call.FeedValues(), &results, call.run_options);
    if (IsEndOfData(*call.model.graph, status)) {
      ReportNote(StrCat("no data are left to fetch '", fetch.tensor.name(), "' with"));
      if (fetch.path) unwritten = end_of_data;
      continue;
    }
    TF_RETURN_IF_ERROR(status);
    fetched.push_back(fetch);
    values.push_back(results.front());
  }
  deadline.Lift();
  TF_ASSIGN_OR_RETURN(const Results destination, Results::For(fetched, flags.run));
  TF_RETURN_IF_ERROR(destination.Deliver(values));
  return unwritten;
}

// Taking a large graph apart takes a tenth of the time that it took to load and plan. Only a plugin
// or a GPU has anything to do at that point but to free memory.
void LeaveToExit(const Flags& flags, const Call& call,
                 std::vector<std::shared_ptr<Callable>> plans) {
  if (!flags.model.plugins.empty() || call.options.device != DeviceKind::kCpu) return;
  static auto* const left = new std::vector<std::any>;
  left->emplace_back(std::tuple(call.model, call.session, std::move(plans)));
}

Status DoRun(const Flags& flags) {
  Deadline deadline(flags.call.timeout);
  TF_ASSIGN_OR_RETURN(Call call, Call::Load(flags, deadline.run_options()));
  TF_RETURN_IF_ERROR(CheckRunOutputs(flags, call));
  TF_RETURN_IF_ERROR(call.Restore());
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
  TF_RETURN_IF_ERROR(call.Initialize());
  if (save) TF_RETURN_IF_ERROR(CheckSavable(call.model, call.session, *save));

  if (step) {
    TF_RETURN_IF_ERROR(RunSteps(flags, call, *step, fetch.get(), destination, deadline));
  } else if (save) {
    TF_RETURN_IF_ERROR(SaveCheckpoint(call.model, call.session, *save, call.run_options));
  }
  std::vector<Tensor> results;
  const Status status =
      fetch ? fetch->Run(call.FeedValues(), &results, call.run_options) : OkStatus();
  if (step && IsEndOfData(*call.model.graph, status)) {
    return FetchWhatNeedsNoData(flags, call, status, deadline);
  }
  TF_RETURN_IF_ERROR(status);
  deadline.Lift();
  LeaveToExit(flags, call, {step, fetch});
  return destination.Deliver(results);
}

void DeclareRun(FlagSet& set, Flags& flags) {
  AddCallFlags(set, flags.call, "Print a tensor, or save it",
               "Run the targets N times (default: 1)");
  AddPrecisionFlag(set, flags.call);
  AddCheckNumericsFlag(set, flags.call);
  RunFlags& run = flags.run;
  set.WholeNumber("--print-every", "N", run.print_every, "Print the fetches after every N steps")
      .Needs("--target")
      .Needs("--fetch");
  set.WholeNumber("--batch", "N", run.batch, "Give each step N shuffled rows of the feeds", 1)
      .Needs("--target");
  set.WholeNumber("--seed", "N", run.seed, "Choose the order of the rows (default: 0)")
      .Needs("--batch");
  set.Text("--save", "PREFIX", run.save, "Write a checkpoint after the steps, or when stopped");
  set.WholeNumber("--save-every", "N", run.save_every, "Also write it after every N steps", 1)
      .Needs("--save")
      .Needs("--target");
  set.Repeated("--image", "[TENSOR=]FILE", run.images, "Feed a picture, resized");
  for (Flag* flag : AddPixelFlags(set, run.image_options)) flag->Needs("--image");
  set.WholeNumber("--top", "K", run.top, "Print scores as their K likeliest classes");
  set.Text("--labels", "FILE", run.labels, "Name the classes, by a line each");
  AddModelFlags(set, flags);
}

}  // namespace

const Command kRun = {"run", "Run a model, and print or save its results", kRunFooter,
                      Bind<Flags, DeclareRun, DoRun>};

}  // namespace graphrun::cli
