// graphrun verify
#include "compat/verify.h"

#include <algorithm>

#include "cli/call.h"
#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "compat/case_file.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/escape.h"
#include "runtime/io/file_system.h"

namespace graphrun::cli {
namespace {

using compat::Verdict;

constexpr char kVerifyFooter[] =
    R"(A case is a folder with a case.json, a model, its inputs and its results; 'graphrun record' makes
one. Prints the checks that fail, and exits with status 1 if there are any.

Examples:
  graphrun verify cases/
  graphrun verify cases/ --model exported/
  graphrun verify cases/ --check run --no-optimize --junit report.xml)";

struct VerifyFlags {
  std::vector<std::string> folders;
  std::vector<std::string> checks;
  std::optional<std::string> model;
  std::optional<std::string> junit;
  CallFlags call;
  std::vector<std::string> plugins;
  bool json = false;
};

void DeclareVerify(FlagSet& set, VerifyFlags& flags) {
  set.Repeated("FOLDER", "", flags.folders, "Cases, or folders that hold them at any depth")
      .Required();
  set.Repeated("--check", "KIND", flags.checks, "Check only run, shapes or gradient")
      .OneOf({std::begin(compat::kCaseChecks), std::end(compat::kCaseChecks)});
  set.Text("--model", "MODEL", flags.model, "Run this one in the place of each case's own");
  set.Text("--junit", "FILE.xml", flags.junit, "Write a report for a CI server");
  set.Seconds("--timeout", "SECONDS", flags.call.timeout, "Fail a check that takes longer");
  AddCheckNumericsFlag(set, flags.call);
  AddEngineFlags(set, flags.call);
  AddAllowReadFlag(set, flags.call);
  AddJsonFlag(set, flags.json);
  AddPluginFlag(set, flags.plugins);
}

// "run 9/10; shapes 4/4"
std::string VerdictTotals(const std::vector<Verdict>& verdicts) {
  std::vector<std::string> totals;
  for (const std::string_view check : compat::kCaseChecks) {
    const auto count = std::ranges::count(verdicts, check, &Verdict::check);
    const auto passed = std::ranges::count_if(verdicts, [check](const Verdict& verdict) {
      return verdict.check == check && verdict.passed();
    });
    if (count > 0) totals.push_back(StrCat(check, " ", passed, "/", count));
  }
  return StrCat("passed: ", StrJoin(totals, "; "), "\n");
}

Status CheckReportPath(const VerifyFlags& flags, const std::vector<std::string>& cases) {
  const std::string role = "a file of a case";
  CommandFiles files;
  files.AddInputs(flags.plugins, "a plugin");
  if (flags.model) files.AddInputsAt(*flags.model, "the model");
  files.AddInputs(flags.call.readable, "a file that the graph reads");
  for (const std::string& folder : cases) {
    files.AddInput(JoinPath(folder, "case.json"), role);
    const StatusOr<compat::Case> spec = compat::ReadCase(folder);
    if (!spec.ok()) continue;  // Its check will say why.
    files.AddInputsAt(JoinPath(folder, spec->model), role);
    if (spec->checkpoint) files.AddCheckpointInput(JoinPath(folder, *spec->checkpoint), role);
    for (const compat::Case::Files* arrays : {&spec->feeds, &spec->fetches, &spec->gradients}) {
      for (const auto& [tensor, file] : *arrays) files.AddInput(JoinPath(folder, file), role);
    }
  }
  return files.AddOutput(*flags.junit, "--junit");
}

Status DoVerify(const VerifyFlags& flags) {
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  TF_ASSIGN_OR_RETURN(const SessionOptions session, SessionOptionsOf(flags.call));
  if (flags.junit) TF_RETURN_IF_ERROR(CheckWritable(*flags.junit));
  std::vector<std::string> cases;
  for (const std::string& folder : flags.folders) {
    TF_ASSIGN_OR_RETURN(const std::vector<std::string> found, compat::FindCases(folder));
    cases.insert(cases.end(), found.begin(), found.end());
  }
  if (flags.junit) TF_RETURN_IF_ERROR(CheckReportPath(flags, cases));

  std::vector<Verdict> verdicts;
  for (const std::string& folder : cases) {
    for (const Verdict& verdict :
         compat::VerifyCase(folder, {flags.checks, session, flags.call.timeout, flags.model})) {
      verdicts.push_back(verdict);
      if (verdict.passed() || flags.json) continue;
      TF_RETURN_IF_ERROR(
          Print(Printable(StrCat(folder, ": ", verdict.check, ": ", verdict.failure)) + "\n"));
      if (!verdict.parting.empty()) TF_RETURN_IF_ERROR(Print(verdict.parting + "\n"));
    }
  }
  if (verdicts.empty()) return errors::NotFound("no case has such a check");
  if (flags.junit)
    TF_RETURN_IF_ERROR(WriteFileAtomically(*flags.junit, {compat::JUnitReport(verdicts)}));
  TF_RETURN_IF_ERROR(Print(flags.json ? VerdictsJson(verdicts) : VerdictTotals(verdicts)));
  return std::ranges::all_of(verdicts, &Verdict::passed) ? OkStatus() : CheckFailed();
}

}  // namespace

const Command kVerify = {"verify", "Hold results against those that cases have stored",
                         kVerifyFooter, Bind<VerifyFlags, DeclareVerify, DoVerify>};

}  // namespace graphrun::cli
