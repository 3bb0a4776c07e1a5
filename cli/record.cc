// graphrun record
#include "compat/record.h"

#include <algorithm>

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "runtime/graph/tensor_named.h"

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
  AddToleranceFlags(set, flags.spec.rtol, flags.spec.atol);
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
  return OkStatus();
}

// A key outlasts an export, which names the tensors anew. One that looks like a tensor's own name
// would be taken for that.
std::string NameInCase(const TensorNames& names, Role role, Output tensor) {
  if (!names.signature()) return tensor.name();
  for (const Signature::Argument& argument :
       role == Role::kInput ? names.signature()->inputs : names.signature()->outputs) {
    const bool is_plain = argument.key.find(':') == std::string::npos;
    if (is_plain && TensorNamed(names.graph(), argument.tensor) == tensor) return argument.key;
  }
  return tensor.name();
}

StatusOr<compat::Case> CaseOfCall(const RecordFlags& flags, const Call& call) {
  compat::Case spec = flags.spec;
  spec.written_by = "graphrun " GRAPHRUN_VERSION;
  spec.inits = call.inits;
  spec.targets = flags.common.call.targets;
  spec.steps = flags.common.call.steps;
  spec.signature = flags.common.model.signature;
  for (const Fetch& fetch : call.fetches) {
    spec.fetches.emplace_back(NameInCase(call.names, Role::kOutput, fetch.tensor), "");
  }
  if (spec.gradient_of.empty()) return spec;
  TF_ASSIGN_OR_RETURN(const NamedTensor y, call.names.Find(spec.gradient_of, Role::kOutput));
  spec.gradient_of = NameInCase(call.names, Role::kOutput, y.tensor);
  for (const std::string& name : flags.common.grad.xs) {
    TF_ASSIGN_OR_RETURN(const NamedTensor x, call.names.Find(name, Role::kInput));
    spec.gradients.emplace_back(NameInCase(call.names, Role::kInput, x.tensor), "");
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
  for (const auto& [tensor, value] : call.feeds) {
    recording.feeds.emplace_back(NameInCase(call.names, Role::kInput, tensor), value);
  }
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
