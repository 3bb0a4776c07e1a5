// graphrun diff
#include "compat/diff/diff.h"

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/model.h"
#include "runtime/io/atomic_write.h"

namespace graphrun::cli {
namespace {

constexpr char kDiffFooter[] =
    R"(Runs both on the same inputs, which are made up unless they are fed, and names the first tensor
that differs although its inputs agree. Exits with status 1 unless they are the same.

A SETTING is device, precision, as-of, optimize, allow-tf32, threads, plugin, signature, tags or
checkpoint. Without MODEL_B, the settings alone differ.

Examples:
  graphrun diff exported/1 exported/2
  graphrun diff exported/ frozen.pb --feed x=in.npy --html report.html
  graphrun diff model.pb --b precision=int8 --rtol 0.05 --atol 0.05
  graphrun diff model.pb --a plugin=old/my_op.so --b plugin=new/my_op.so)";

struct DiffFlags {
  Flags common;
  std::optional<std::string> model_b;
  std::vector<std::string> settings_a;
  std::vector<std::string> settings_b;
  Tolerance tolerance;
  std::optional<std::string> html;
};

void DeclareDiff(FlagSet& set, DiffFlags& flags) {
  Flags& common = flags.common;
  AddModelFlags(set, common);
  set.Text("MODEL_B", "", flags.model_b, "The model to hold against it (default: the same)");
  set.Repeated("--a", "SETTING=VALUE", flags.settings_a, "Change how MODEL alone is run");
  set.Repeated("--b", "SETTING=VALUE", flags.settings_b, "Change how MODEL_B alone is run");
  set.Repeated("--feed", "TENSOR=SOURCE", common.call.feeds, "Give an input of both its value");
  AddShapeFlag(set, common, "Make up an input of this shape");
  set.Repeated("--fetch", "TENSOR[=IN_B]", common.call.fetches, "Compare this output");
  set.Repeated("--init", "NODE", common.call.inits, "Run a node first, without feeds");
  AddToleranceFlags(set, flags.tolerance.relative, flags.tolerance.absolute);
  set.Text("--html", "FILE", flags.html, "Write a page that plots the error along the graph");
  AddJsonFlag(set, common.json);
  AddEngineFlags(set, common.call);
  AddAllowReadFlag(set, common.call);
  set.Seconds("--timeout", "SECONDS", common.call.timeout, "Fail once this much time has passed");
}

StatusOr<compat::DiffSide> SideOf(const Flags& flags, const std::string& path,
                                  const std::vector<std::string>& settings) {
  compat::DiffSide side{.path = path,
                        .load = LoadOptionsOf(flags.model),
                        .signature = flags.model.signature.value_or("")};
  TF_ASSIGN_OR_RETURN(side.session, SessionOptionsOf(flags.call));
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      return UsageError(
          StrCat("expected SETTING=VALUE, such as device=gpu, found '", setting, "'"));
    }
    const Status status = side.Set(setting.substr(0, equals), setting.substr(equals + 1));
    if (!status.ok()) return UsageError(status.error_message());
  }
  return side;
}

Status CheckPagePath(const DiffFlags& flags, const compat::DiffRequest& request, const Model& a,
                     const TensorNames& names) {
  CommandFiles files = CommandFiles::Of(a, flags.common);
  AddFedFiles(names, flags.common, files);
  files.AddInputsAt(request.b.path, "the second model");
  if (request.b.load.checkpoint)
    files.AddCheckpointInput(*request.b.load.checkpoint, "a checkpoint");
  for (const compat::DiffSide* side : {&request.a, &request.b}) {
    files.AddInputs(side->plugins, "a plugin");
  }
  TF_RETURN_IF_ERROR(files.AddOutput(*flags.html, "--html"));
  return CheckWritable(*flags.html);
}

StatusOr<compat::DiffInputs> InputsOf(const DiffFlags& flags, const compat::DiffRequest& request,
                                      const Model& a) {
  const std::string& signature = request.a.signature;
  TF_ASSIGN_OR_RETURN(
      const TensorNames names,
      TensorNames::Of(a, signature.empty() ? std::nullopt : std::optional(signature)));
  if (flags.html) TF_RETURN_IF_ERROR(CheckPagePath(flags, request, a, names));
  FileAccess files;
  TF_ASSIGN_OR_RETURN(Feeds feeds, ResolveFeeds(names, flags.common.call.feeds, files));
  TF_ASSIGN_OR_RETURN(ShapeOverrides shapes, ResolveShapes(names, flags.common.shapes));
  return compat::DiffInputs{std::move(feeds), std::move(shapes), std::move(files.readable)};
}

StatusOr<compat::DiffRequest> RequestOf(const DiffFlags& flags) {
  const Flags& common = flags.common;
  if (!flags.model_b && flags.settings_a.empty() && flags.settings_b.empty()) {
    return UsageError(
        "nothing to compare: give a second model, or a setting such as --b optimize=false");
  }
  Flags fed = common;
  fed.call.fetches.clear();
  compat::DiffRequest request{.input_names = NamesIn(fed),
                              .inits = common.call.inits,
                              .tolerance = flags.tolerance,
                              .warn = ReportWarning};
  TF_ASSIGN_OR_RETURN(request.a, SideOf(common, common.model.path, flags.settings_a));
  TF_ASSIGN_OR_RETURN(request.b,
                      SideOf(common, flags.model_b.value_or(common.model.path), flags.settings_b));
  for (const std::string& fetch : common.call.fetches) {
    const size_t equals = std::min(fetch.find('='), fetch.size());
    request.fetches.emplace_back(fetch.substr(0, equals),
                                 fetch.substr(std::min(equals + 1, fetch.size())));
  }
  return request;
}

Status DoDiff(const DiffFlags& flags) {
  Deadline deadline(flags.common.call.timeout);
  TF_ASSIGN_OR_RETURN(compat::DiffRequest request, RequestOf(flags));
  request.run = deadline.run_options();
  request.inputs = [&](const Model& a) { return InputsOf(flags, request, a); };
  TF_RETURN_IF_ERROR(LoadPlugins(flags.common.model.plugins));
  TF_ASSIGN_OR_RETURN(const compat::DiffReport report, compat::DiffModels(request));
  deadline.Lift();
  for (const std::string& input : report.made_up_inputs) ReportNote("made up " + input);
  const std::string text = flags.common.json ? compat::DiffJson(report) : compat::DiffText(report);
  if (flags.html) TF_RETURN_IF_ERROR(WriteFileAtomically(*flags.html, {compat::DiffPage(report)}));
  TF_RETURN_IF_ERROR(flags.html ? PrintReportOn(*flags.html, text) : Print(text));
  return report.is_same() ? OkStatus() : CheckFailed();
}

}  // namespace

const Command kDiff = {"diff", "Find where two models, or two settings, part ways", kDiffFooter,
                       Bind<DiffFlags, DeclareDiff, DoDiff>};

}  // namespace graphrun::cli
