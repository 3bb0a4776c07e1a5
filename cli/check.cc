// graphrun check
#include "compat/check.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "cli/commands.h"
#include "cli/compat_reports.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"

namespace graphrun::cli {
namespace {

constexpr char kCheckFooter[] =
    R"(A missing op is an error if the --fetch and --target flags need it, or else a signature; in a model
without either, every node counts. A model without errors is then restored, and run on made-up
inputs without writing any file. Exits with status 1 on an error.

Examples:
  graphrun check saved_model/
  graphrun check model.pb --input x --fetch y --strict
  graphrun check model.pb --against tf1.5.pb --graph-version 24 --json)";

struct CheckFlags {
  std::string model;
  std::string tags;
  compat::CheckOptions options;
  RuntimeFlags against;
  std::vector<std::string> plugins;
  bool no_run = false;
  std::optional<double> timeout;
  bool json = false;
};

void DeclareCheck(FlagSet& set, CheckFlags& flags) {
  compat::CheckOptions& options = flags.options;
  AddModelPath(set, flags.model);
  flags.against.Declare(set, "--against", "Check that it loads in the runtime that has these ops");
  set.Repeated("--fetch", "TENSOR", options.fetches, "Check what a tensor needs")
      .Excludes("--against");
  set.Repeated("--target", "NODE", options.targets, "Check what a node needs")
      .Excludes("--against");
  set.Repeated("--input", "TENSOR", options.inputs, "Take a tensor as fed").Excludes("--against");
  set.Text("--tags", "TAG,...", flags.tags, "Check only these graphs of a SavedModel");
  set.Switch("--strict", options.strict, "Count forgiven faults as errors");
  set.Switch("--ignore-unknown-attrs", options.ignores_unknown_attrs,
             "Count unknown attrs as forgiven");
  set.Switch("--defaults", options.notes_defaults, "Note the attrs that take their defaults");
  set.Switch("--no-run", flags.no_run, "Only read the graph");
  set.Text("--checkpoint", "PREFIX", options.checkpoint, "Take the variables from this checkpoint");
  set.Repeated("--allow-read", "PATH", options.trial.readable,
               "Let the graph read a file or folder");
  set.Seconds("--timeout", "SECONDS", flags.timeout, "Give up the run after this (default: 20)");
  AddJsonFlag(set, flags.json);
  AddPluginFlag(set, flags.plugins);
}

std::string CheckSummary(const compat::Findings& findings, bool is_here) {
  const int errors = findings.Count(compat::Severity::kError);
  const bool is_untried =
      std::ranges::count(findings.Sorted(), compat::kUntried, &compat::Finding::kind) > 0;
  const char* if_sound = !is_here     ? "The model loads there"
                         : is_untried ? "The model loads here, but was not seen to run"
                                      : "The model works here";
  const char* if_faulty =
      is_here ? "Not all of the model works here" : "The model does not load there";
  return StrCat(errors == 0 ? if_sound : if_faulty, ": ", Counted(errors, "error"), ", ",
                Counted(findings.Count(compat::Severity::kWarning), "warning"), ".\n");
}

Status DoCheck(const CheckFlags& flags) {
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  compat::CheckOptions options = flags.options;
  options.runs = !flags.no_run;
  options.trial.timeout_seconds = flags.timeout.value_or(options.trial.timeout_seconds);
  options.tags = absl::StrSplit(flags.tags, ',', absl::SkipEmpty());
  TF_ASSIGN_OR_RETURN(options.against, flags.against.Read());
  TF_ASSIGN_OR_RETURN(const compat::Findings findings, compat::CheckModel(flags.model, options));
  TF_RETURN_IF_ERROR(
      Print(flags.json ? FindingsJson(findings)
                       : FindingsText(findings) + CheckSummary(findings, !options.against)));
  return findings.Count(compat::Severity::kError) == 0 ? OkStatus() : CheckFailed();
}

}  // namespace

const Command kCheck = {"check", "Say whether a model works here, or loads elsewhere", kCheckFooter,
                        Bind<CheckFlags, DeclareCheck, DoCheck>};

}  // namespace graphrun::cli
