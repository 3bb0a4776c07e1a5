#include "cli/model.h"

#include "absl/strings/str_split.h"
#include "cli/console.h"
#include "runtime/registry/plugin.h"

namespace graphrun::cli {

Status LoadPlugins(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) TF_RETURN_IF_ERROR(LoadPlugin(path));
  return OkStatus();
}

StatusOr<Model> LoadModel(const ModelFlags& flags, DeviceKind device) {
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  LoadOptions options{
      .checkpoint = flags.checkpoint,
      .import = {
          .strict = flags.strict, .warn = ReportWarning, .has_gpu = device == DeviceKind::kGpu}};
  options.import.ignores_unknown_attrs |= flags.ignores_unknown_attrs;
  if (flags.tags) {
    const std::vector<std::string> tags = absl::StrSplit(*flags.tags, ',', absl::SkipEmpty());
    options.tags = tags;
  }
  TF_ASSIGN_OR_RETURN(Model model, graphrun::LoadModel(flags.path, options));
  return WithSignature(std::move(model), flags.signature.value_or(""));
}

}  // namespace graphrun::cli
