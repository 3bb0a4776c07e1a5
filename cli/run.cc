// graphrun run
#include <filesystem>
#include <map>

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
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
  return Print(StrCat(Escaped(fetch.tensor.name()), "  ",
                      FormatType(result.dtype(), result.shape()), "\n", FormatValues(result),
                      "\n"));
}

}  // namespace

Status Run(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(Call call, Call::FromFlags(flags));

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

  TF_RETURN_IF_ERROR(call.Initialize());
  const std::vector<Tensor> values = call.FeedValues();
  std::vector<Tensor> results;
  for (int64_t i = 0; step && i < flags.call.steps; ++i) {
    TF_RETURN_IF_ERROR(step->Run(values, &results));
  }
  if (fetch) TF_RETURN_IF_ERROR(fetch->Run(values, &results));
  for (size_t i = 0; i < call.fetches.size(); ++i) {
    TF_RETURN_IF_ERROR(Deliver(call.fetches[i], results[i]));
  }
  return OkStatus();
}

}  // namespace graphrun::cli
