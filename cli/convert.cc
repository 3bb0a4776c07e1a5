// graphrun convert
#include "compat/convert.h"

#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/compat_reports.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "runtime/io/file_system.h"
#include "runtime/model/locate.h"

namespace graphrun::cli {
namespace {

constexpr char kConvertFooter[] =
    R"(The result is text if its name ends in .pbtxt. For a SavedModel, --out is a new folder. It prints
what it changed, and exits with status 1 if something still stands in the way.

Examples:
  graphrun convert model.pb -o model.pbtxt
  graphrun convert old.pb --upgrade -o new.pb
  graphrun convert saved_model/ --for tf1.14.pb -o older_model/)";

struct ConvertFlags {
  std::string model;
  compat::ConvertOptions options;
  bool in_place = false;
  std::string encoding;
  RuntimeFlags target;
  std::vector<std::string> plugins;
  bool json = false;
};

void DeclareConvert(FlagSet& set, ConvertFlags& flags) {
  compat::ConvertOptions& options = flags.options;
  AddModelPath(set, flags.model);
  set.Text("-o,--out", "PATH", options.out, "Where to write the model");
  set.Switch("--in-place", flags.in_place, "Replace the model's file instead").Excludes("--out");
  set.Text("--to", "binary|text", flags.encoding, "The encoding, whatever the name")
      .OneOf({"binary", "text"})
      .Excludes("--in-place");
  set.Switch("--upgrade", options.upgrade, "Make it a graph that current TensorFlow loads");
  flags.target.Declare(set, "--for", "Strip the defaults that an older runtime does not know");
  set.Switch("--drop-unknown", options.drops_unknown,
             "Leave out fields that graphrun does not know");
  set.Switch("--ignore-unknown-attrs", options.ignores_unknown_attrs,
             "With --upgrade, drop them even if that may change results");
  AddJsonFlag(set, flags.json);
  AddPluginFlag(set, flags.plugins);
}

Status CheckConvertOut(const ConvertFlags& flags, const std::string& out) {
  TF_ASSIGN_OR_RETURN(const ModelLocation location, LocateModel(flags.model));
  if (IsSameFile(out, location.file))
    return OkStatus();  // ConvertModel refuses, and suggests --in-place.
  CommandFiles files;
  files.AddInputsAt(flags.model, "a file of the model");
  files.AddInputs(flags.plugins, "a plugin");
  if (flags.target.ops) files.AddInputsAt(*flags.target.ops, "read for --for");
  return files.AddOutput(out, "--out");
}

Status DoConvert(const ConvertFlags& flags) {
  compat::ConvertOptions options = flags.options;
  if (!options.out && !flags.in_place) return UsageError("--out or --in-place is required");
  if (!flags.encoding.empty()) {
    options.encoding =
        flags.encoding == "text" ? GraphFile::Encoding::kText : GraphFile::Encoding::kBinary;
  }
  if (options.out) TF_RETURN_IF_ERROR(CheckConvertOut(flags, *options.out));
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  TF_ASSIGN_OR_RETURN(options.target, flags.target.Read());
  TF_ASSIGN_OR_RETURN(const compat::Findings findings, compat::ConvertModel(flags.model, options));

  const std::string out = options.out.value_or(flags.model);
  if (IsStandardOutput(out)) {
    for (const compat::Finding& finding : findings.Sorted()) ReportNote(finding.DebugString());
  } else {
    TF_RETURN_IF_ERROR(Print(flags.json ? FindingsJson(findings) : FindingsText(findings)));
  }
  const int obstacles = findings.Count(compat::Severity::kError);
  if (obstacles == 0) return OkStatus();
  return errors::FailedPrecondition(
      "wrote '", out, "', but it will not load: ", Counted(obstacles, "obstacle"), " left");
}

}  // namespace

const Command kConvert = {"convert", "Write a model as text or binary, upgraded or downgraded",
                          kConvertFooter, Bind<ConvertFlags, DeclareConvert, DoConvert>};

}  // namespace graphrun::cli
