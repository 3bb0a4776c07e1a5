// graphrun run
#include <filesystem>
#include <map>

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/progress.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/npy.h"

namespace graphrun::cli {
namespace {

Status CheckDestinations(const std::vector<Fetch>& fetches) {
  std::map<std::filesystem::path, Output> writers;
  for (const Fetch& fetch : fetches) {
    if (!fetch.path) continue;
    TF_RETURN_IF_ERROR(CheckWritable(*fetch.path));
    // A stream takes one array after another.
    if (fetch.path->starts_with("/dev/")) continue;
    const auto normal = std::filesystem::path(*fetch.path).lexically_normal();
    const Output first = writers.try_emplace(normal, fetch.tensor).first->second;
    if (first != fetch.tensor) {
      return errors::InvalidArgument("'", first.name(), "' and '", fetch.tensor.name(),
                                     "' would both be written to '", *fetch.path, "'");
    }
  }
  return OkStatus();
}

Status Deliver(const Fetch& fetch, const Tensor& result) {
  if (fetch.path) return WriteNpy(*fetch.path, result, ReportWarning);
  return Print(StrCat(Escaped(fetch.name), "  ", FormatType(result.dtype(), result.shape()), "\n",
                      FormatValues(result), "\n"));
}

// "step 100  loss:0 0.25  accuracy:0 0.5", with any value of several lines on lines of its own.
std::string StepReport(int64_t step, const std::vector<Fetch>& fetches,
                       const std::vector<Tensor>& results) {
  std::string line = StrCat("step ", step);
  std::string below;
  for (size_t i = 0; i < fetches.size(); ++i) {
    const std::string name = Escaped(fetches[i].name);
    const std::string values = FormatValues(results[i]);
    if (values.find('\n') == std::string::npos) {
      StrAppend(&line, "  ", name, " ", values);
    } else {
      StrAppend(&below, name, "\n", values, "\n");
    }
  }
  return StrCat(line, "\n", below);
}

Status RunSteps(const Flags& flags, const Call& call, Callable& step, Callable* fetch) {
  const std::vector<Tensor> values = call.FeedValues();
  std::vector<Tensor> results;
  Progress progress(flags.call.steps);
  for (int64_t done = 0; done < flags.call.steps;) {
    const Status status = step.Run(values, &results, call.run_options);
    ++done;
    if (flags.call.steps > 1) TF_RETURN_IF_ERROR(errors::WithContext(status, "step ", done));
    TF_RETURN_IF_ERROR(status);
    if (flags.run.print_every > 0 && done % flags.run.print_every == 0) {
      TF_RETURN_IF_ERROR(fetch->Run(values, &results, call.run_options));
      progress.Erase();
      TF_RETURN_IF_ERROR(Print(StepReport(done, call.fetches, results)));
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
  TF_RETURN_IF_ERROR(CheckDestinations(call.fetches));
  if (save) TF_RETURN_IF_ERROR(CheckSavable(call.model, call.session, *save));

  TF_RETURN_IF_ERROR(call.Initialize());
  if (step) TF_RETURN_IF_ERROR(RunSteps(flags, call, *step, fetch.get()));
  if (save) TF_RETURN_IF_ERROR(SaveCheckpoint(call.model, call.session, *save, call.run_options));
  std::vector<Tensor> results;
  if (fetch) TF_RETURN_IF_ERROR(fetch->Run(call.FeedValues(), &results, call.run_options));
  deadline.Lift();
  for (size_t i = 0; i < call.fetches.size(); ++i) {
    TF_RETURN_IF_ERROR(Deliver(call.fetches[i], results[i]));
  }
  return OkStatus();
}

}  // namespace graphrun::cli
