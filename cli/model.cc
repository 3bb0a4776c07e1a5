#include "cli/model.h"

#include "absl/strings/str_split.h"
#include "cli/console.h"
#include "runtime/model/inner_tensors.h"
#include "runtime/registry/plugin.h"

namespace graphrun::cli {

std::vector<std::string> NamesIn(const Flags& flags) {
  std::vector<std::string> names;
  for (const auto* arguments : {&flags.call.feeds, &flags.call.fetches, &flags.call.targets,
                                &flags.run.images, &flags.inputs, &flags.shapes}) {
    for (const std::string& argument : *arguments) {
      names.push_back(argument.substr(0, argument.find('=')));
    }
  }
  return names;
}

Status LoadPlugins(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) TF_RETURN_IF_ERROR(LoadPlugin(path));
  return OkStatus();
}

LoadOptions LoadOptionsOf(const ModelFlags& flags) {
  LoadOptions options{.checkpoint = flags.checkpoint,
                      .import = {.strict = flags.strict, .warn = ReportWarning}};
  options.import.ignores_unknown_attrs |= flags.ignores_unknown_attrs;
  if (flags.tags) {
    const std::vector<std::string> tags = absl::StrSplit(*flags.tags, ',', absl::SkipEmpty());
    options.tags = tags;
  }
  return options;
}

StatusOr<Model> LoadModel(const ModelFlags& flags, DeviceKind device) {
  TF_RETURN_IF_ERROR(LoadPlugins(flags.plugins));
  LoadOptions options = LoadOptionsOf(flags);
  options.import.has_gpu = device == DeviceKind::kGpu;
  TF_ASSIGN_OR_RETURN(Model model, graphrun::LoadModel(flags.path, options));
  return WithSignature(std::move(model), flags.signature.value_or(""));
}

StatusOr<Model> LoadModelFor(const Flags& flags, DeviceKind device) {
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model, device));
  return WithTensors(model, NamesIn(flags));
}

}  // namespace graphrun::cli
