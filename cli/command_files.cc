#include "cli/command_files.h"

#include <filesystem>

#include "cli/console.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/file_system.h"
#include "runtime/model/locate.h"

namespace graphrun::cli {
namespace {

constexpr char kModelRole[] = "a file of the model";
constexpr char kSaveWriter[] = "--save";

// Neither need exist.
bool Clash(const std::string& output, const std::string& other) {
  return IsFile(output) ? IsSameFile(output, other) : WrittenPath(output) == WrittenPath(other);
}

}  // namespace

CommandFiles CommandFiles::Of(const Model& model, const Flags& flags) {
  CommandFiles files;
  files.AddInput(model.path, "the model");
  files.AddInputs(FilesOfModel(model.path), kModelRole);
  if (!model.checkpoint.empty()) files.AddInputs(FilesOfCheckpoint(model.checkpoint), kModelRole);
  for (const Asset& asset : model.assets) files.AddInput(asset.path, "an asset of the model");
  files.AddInputs(flags.model.plugins, "a plugin");
  files.AddInputs(flags.call.readable, "a file that the graph reads");
  return files;
}

void CommandFiles::AddInput(const std::string& path, const std::string& role) {
  inputs_.push_back({path, role});
}

void CommandFiles::AddInputs(const std::vector<std::string>& paths, const std::string& role) {
  for (const std::string& path : paths) AddInput(path, role);
}

void CommandFiles::AddInputsAt(const std::string& path, const std::string& role) {
  AddInput(path, role);
  const StatusOr<ModelLocation> location = LocateModel(path);
  if (!location.ok()) return;
  AddInputs(FilesOfModel(location->file), role);
  if (!location->checkpoint.empty()) AddInputs(FilesOfCheckpoint(location->checkpoint), role);
}

void CommandFiles::AddCheckpointInput(const std::string& path, const std::string& role) {
  const StatusOr<std::string> prefix = LocateCheckpoint(path);
  if (prefix.ok()) AddInputs(FilesOfCheckpoint(*prefix), role);
}

Status CommandFiles::AddOutput(const std::string& path, const std::string& writer) {
  std::error_code absent;
  if (std::filesystem::is_other(path, absent) || IsFolder(path)) return OkStatus();
  for (const File& input : inputs_) {
    if ((writer == kSaveWriter && input.role == kModelRole) || !Clash(path, input.path)) continue;
    return errors::InvalidArgument("writing ", writer, " to '", path,
                                   "' would overwrite an input: '", input.path, "' is ", input.role,
                                   "; give another path");
  }
  if (IsStandardOutput(path)) return OkStatus();  // A stream takes one result after another.
  for (const File& output : outputs_) {
    if (output.role == writer || !Clash(path, output.path)) continue;
    return errors::InvalidArgument(output.role, " and ", writer, " would both be written to '",
                                   path, "'");
  }
  outputs_.push_back({path, writer});
  return OkStatus();
}

Status CommandFiles::AddCheckpointOutput(const std::string& prefix) {
  TF_RETURN_IF_ERROR(AddOutput(prefix + ".index", kSaveWriter));
  TF_RETURN_IF_ERROR(AddOutput(ShardName(prefix + ".data", 0, 1), kSaveWriter));
  return AddOutput(ShardName(prefix + ".data", 0, 2),
                   kSaveWriter);  // While the old one is replaced.
}

Status CheckOut(const Model& model, const Flags& flags) {
  TF_RETURN_IF_ERROR(CommandFiles::Of(model, flags).AddOutput(flags.out, "--out"));
  return CheckWritable(flags.out);
}

}  // namespace graphrun::cli
