// graphrun ops
#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/compat_reports.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "runtime/io/escape.h"
#include "runtime/io/staged_folder.h"

namespace graphrun::cli {
namespace {

using compat::OpDescription;
using compat::OpSet;

constexpr char kOpsFooter[] =
    R"(Without a NAME it lists every op. An OpList is text if its name ends in .pbtxt.

Examples:
  graphrun ops Conv2D
  graphrun ops --out ops.pb
  graphrun ops --from my_op.so --append op_history.pbtxt)";

struct OpsFlags {
  std::vector<std::string> names;
  std::optional<std::string> from;
  std::optional<std::string> out;
  std::optional<std::string> history;
  std::vector<std::string> plugins;
  bool json = false;
};

void DeclareOps(FlagSet& set, OpsFlags& flags) {
  set.Repeated("NAME", "", flags.names, "The ops to describe");
  set.Text("--from", "OPS", flags.from, "Take the ops of an OpList, a plugin or a model");
  set.Text("-o,--out", "FILE", flags.out, "Write them as an OpList");
  set.Text("--append", "FILE", flags.history,
           "Add those that changed to a history, unless one breaks")
      .Excludes("--out");
  AddJsonFlag(set, flags.json);
  AddPluginFlag(set, flags.plugins);
}

std::string GradientText(const compat::OpSupport& support) {
  constexpr const char* kTexts[] = {"no gradient", "not differentiable", "gradient"};
  return kTexts[static_cast<int>(support.gradient)];
}

std::string OpListText(const std::vector<OpDescription>& ops) {
  std::vector<std::vector<std::string>> rows;
  for (const OpDescription& op : ops) {
    std::vector<std::string>& row = rows.emplace_back(1, Escaped(op.name));
    if (op.support) {
      row.push_back(op.support->devices.empty() ? "no kernel" : StrJoin(op.support->devices, ","));
      row.push_back(GradientText(*op.support));
    }
    if (op.deprecation) row.emplace_back("deprecated");
  }
  return FormatTable(rows);
}

std::string OpText(const OpDescription& op) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&rows](const char* label, const std::string& text) {
    rows.push_back({label, Printable(text)});
  };
  const auto add_parts = [&add](const char* label, const std::vector<OpDescription::Part>& parts) {
    for (const auto& [spec, description] : parts) {
      add(label, description.empty() ? spec : StrCat(spec, "  # ", description));
    }
  };
  if (!op.summary.empty()) add("summary", op.summary);
  add_parts("input", op.inputs);
  add_parts("output", op.outputs);
  add_parts("attr", op.attrs);
  if (op.is_stateful) add("stateful", "yes");
  if (const auto& deprecation = op.deprecation) {
    add("deprecated",
        StrCat("at version ", deprecation->version, deprecation->explanation.empty() ? "" : ": ",
               deprecation->explanation));
  }
  if (op.support) {
    for (const auto& [device, constraints] : op.support->kernels) {
      add("kernel", constraints.empty() ? device : StrCat(device, ": ", constraints));
    }
    if (op.support->kernels.empty()) add("kernel", "none");
    add("autodiff", GradientText(*op.support));
  }
  return StrCat(Escaped(op.name), "\n", FormatTable(rows, "  "));
}

Status AppendOps(const OpsFlags& flags, const OpSet& ops) {
  TF_ASSIGN_OR_RETURN(const compat::OpChanges changes,
                      compat::AppendToHistory(ops, *flags.history));
  TF_RETURN_IF_ERROR(Print(flags.json ? OpChangesJson(changes) : OpChangesText(changes)));
  if (changes.breaking.empty()) return OkStatus();
  return errors::FailedPrecondition("a change breaks saved graphs, so '", *flags.history,
                                    "' stays as it is");
}

Status DoOps(const OpsFlags& flags) {
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  TF_ASSIGN_OR_RETURN(OpSet ops, flags.from ? OpSet::Read(*flags.from) : OpSet::Registered());
  if (!flags.names.empty()) {
    TF_ASSIGN_OR_RETURN(ops, ops.Select(flags.names));
  }
  if (flags.history) return AppendOps(flags, ops);
  if (flags.out) {
    const bool is_input = flags.from && IsWithin(*flags.out, *flags.from);
    if (is_input) return UsageError("--out would overwrite --from");
    CommandFiles files;
    files.AddInputs(flags.plugins, "a plugin");
    if (flags.from) files.AddInputsAt(*flags.from, "read for --from");
    TF_RETURN_IF_ERROR(files.AddOutput(*flags.out, "--out"));
    return ops.Write(*flags.out);
  }

  std::vector<OpDescription> descriptions = compat::DescribeOps(ops);
  if (!flags.from) {
    for (OpDescription& op : descriptions) {
      TF_ASSIGN_OR_RETURN(op.support, compat::SupportOf(op.name));
    }
  }
  if (flags.json) return Print(OpsJson(descriptions));
  if (flags.names.empty()) return Print(OpListText(descriptions));
  std::vector<std::string> texts;
  for (const OpDescription& op : descriptions) texts.push_back(OpText(op));
  return Print(StrJoin(texts, "\n"));
}

}  // namespace

const Command kOps = {"ops", "List and describe ops", kOpsFooter,
                      Bind<OpsFlags, DeclareOps, DoOps>};

}  // namespace graphrun::cli
