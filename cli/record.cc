// graphrun record
#include "compat/record.h"

#include <algorithm>
#include <cmath>

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"

namespace graphrun::cli {
namespace {

constexpr char kRecordFooter[] =
    R"(Runs the model as 'graphrun run' does, and writes a folder with a copy of it, the feeds and the
results. 'graphrun verify' holds later versions to them.

Examples:
  graphrun record model.pb --feed x=in.npy --fetch y -o cases/model
  graphrun record saved_model/ --feed x=in.npy --of y --wrt x --rtol 1e-3 -o cases/gradient
  graphrun record model.pb --feed x=too_short.npy --fetch y --error -o cases/refusal)";

struct RecordFlags {
  Flags common;
  compat::Case spec;
  bool expects_error = false;
};

void DeclareRecord(FlagSet& set, RecordFlags& flags) {
  Flags& common = flags.common;
  set.Text("-o,--out", "FOLDER", common.out, "Where to write the case").Required();
  AddCallFlags(set, common.call, "Record a tensor; a FILE is not needed",
               "Run the targets N times (default: 1)");
  set.Text("--of", "TENSOR", flags.spec.gradient_of, "Record gradients of the sum of this");
  set.Repeated("--wrt", "TENSOR", common.grad.xs, "With respect to this").Needs("--of");
  set.Switch("--error", flags.expects_error, "Record that the run fails, and how").Excludes("--of");
  set.Number("--rtol", "X", flags.spec.rtol, "The relative tolerance (default: by dtype)");
  set.Number("--atol", "X", flags.spec.atol, "The absolute tolerance (default: by dtype)");
  set.Text("--about", "TEXT", flags.spec.about, "What the case shows");
  AddModelFlags(set, common);
}

Status CheckRecordUsage(const RecordFlags& flags, const Call& call) {
  if (call.fetches.empty() && !(flags.expects_error && !flags.common.call.targets.empty())) {
    return UsageError("nothing to record: give a --fetch");
  }
  if (std::ranges::any_of(call.fetches,
                          [](const Fetch& fetch) { return fetch.path.has_value(); })) {
    return UsageError("a --fetch takes no file here: the results go into the case");
  }
  if (!flags.spec.gradient_of.empty() && flags.common.grad.xs.empty())
    return UsageError("--of needs a --wrt");
  for (const double tolerance : {flags.spec.rtol.value_or(0), flags.spec.atol.value_or(0)}) {
    if (tolerance < 0 || !std::isfinite(tolerance))
      return UsageError("a tolerance is a number from 0");
  }
  return OkStatus();
}

// A case calls tensors by their own names, so that it needs no signature.
StatusOr<compat::Case> CaseOfCall(const RecordFlags& flags, const Call& call) {
  compat::Case spec = flags.spec;
  spec.written_by = "graphrun " GRAPHRUN_VERSION;
  spec.inits = call.inits;
  spec.targets = flags.common.call.targets;
  spec.steps = flags.common.call.steps;
  for (const Fetch& fetch : call.fetches) spec.fetches.emplace_back(fetch.tensor.name(), "");
  if (spec.gradient_of.empty()) return spec;
  TF_ASSIGN_OR_RETURN(const NamedTensor y, call.names.Find(spec.gradient_of, Role::kOutput));
  spec.gradient_of = y.tensor.name();
  for (const std::string& name : flags.common.grad.xs) {
    TF_ASSIGN_OR_RETURN(const NamedTensor x, call.names.Find(name, Role::kInput));
    spec.gradients.emplace_back(x.tensor.name(), "");
  }
  return spec;
}

Status DoRecord(const RecordFlags& flags) {
  const Deadline deadline(flags.common.call.timeout);
  TF_ASSIGN_OR_RETURN(Call call, Call::Load(flags.common, deadline.run_options()));
  TF_RETURN_IF_ERROR(CheckRecordUsage(flags, call));
  TF_RETURN_IF_ERROR(call.Restore());
  compat::Recording recording{.expects_error = flags.expects_error, .run = call.run_options};
  TF_ASSIGN_OR_RETURN(recording.spec, CaseOfCall(flags, call));
  TF_ASSIGN_OR_RETURN(recording.session, SessionOptionsOf(flags.common.call));
  for (const auto& [tensor, value] : call.feeds) recording.feeds.emplace_back(tensor.name(), value);
  TF_ASSIGN_OR_RETURN(const compat::Case spec,
                      compat::RecordCase(call.model, recording, flags.common.out));
  ReportNote(StrCat("wrote the case '", flags.common.out, "'",
                    spec.error ? ", which fails with " + *spec.error : ""));
  return OkStatus();
}

}  // namespace

const Command kRecord = {"record", "Make a case of a run", kRecordFooter,
                         Bind<RecordFlags, DeclareRecord, DoRecord>};

}  // namespace graphrun::cli
