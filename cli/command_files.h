// Keeps a command from writing over what it reads, or writing one file twice.
#ifndef GRAPHRUN_CLI_COMMAND_FILES_H_
#define GRAPHRUN_CLI_COMMAND_FILES_H_

#include <string>
#include <vector>

#include "cli/flags.h"
#include "runtime/model/model.h"

namespace graphrun::cli {

// Files are compared by what they are, not by how their paths are spelled. Pipes and devices never
// clash. All inputs must be added before the first output.
class CommandFiles {
 public:
  // Every file of the model, the plugins, and the files that --allow-read names.
  static CommandFiles Of(const Model& model, const Flags& flags);

  // `role` completes "it is ...", as in "the labels".
  void AddInput(const std::string& path, const std::string& role);
  void AddInputs(const std::vector<std::string>& paths, const std::string& role);

  // The file, or all those of the model that `path` names.
  void AddInputsAt(const std::string& path, const std::string& role);

  // The files of the checkpoint that `path` names, if it names one.
  void AddCheckpointInput(const std::string& path, const std::string& role);

  // `writer` says what goes there, as in "--out". It may write to one file twice.
  Status AddOutput(const std::string& path, const std::string& writer);

  // For --save, which may replace the checkpoint of a model: CheckSavable judges that.
  Status AddCheckpointOutput(const std::string& prefix);

 private:
  struct File {
    std::string path;
    std::string role;
  };

  std::vector<File> inputs_;
  std::vector<File> outputs_;
};

// Whether --out can be written, and is none of the model's files.
Status CheckOut(const Model& model, const Flags& flags);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_COMMAND_FILES_H_
