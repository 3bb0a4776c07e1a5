// Resolves the arguments that name parts of a graph. Names and paths may both contain '=', so an
// argument is split at the first '=' that follows the name of a tensor.
#ifndef GRAPHRUN_CLI_ARGUMENTS_H_
#define GRAPHRUN_CLI_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "cli/command_files.h"
#include "cli/flags.h"
#include "cli/tensor_names.h"
#include "runtime/inspect/made_up_inputs.h"

namespace graphrun::cli {

struct Fetch {
  Output tensor;
  std::string name;                 // The key or the tensor's own name, to show with the result.
  std::optional<std::string> path;  // Without one, the result is printed.
};

// Reads the values, and reports conversions as notes. A string literal that is the path of a file
// makes that readable in `files`.
StatusOr<Feeds> ResolveFeeds(const TensorNames& names, const std::vector<std::string>& arguments,
                             FileAccess& files);

// Adds the files that --feed, --image and --labels name.
void AddFedFiles(const TensorNames& names, const Flags& flags, CommandFiles& files);

// A note for each.
void ReportMadeUp(const Feeds& made_up);

// Adds the images to `feeds`, and sets the training switches that they leave open to inference. An
// image without a name goes to the only input that `endpoints` still needs.
Status AddImages(const TensorNames& names, const GraphView& view, const Session& session,
                 Endpoints endpoints, const RunFlags& flags, Feeds& feeds);

StatusOr<std::vector<Fetch>> ResolveFetches(const TensorNames& names,
                                            const std::vector<std::string>& arguments);

StatusOr<ShapeOverrides> ResolveShapes(const TensorNames& names,
                                       const std::vector<std::string>& arguments);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_ARGUMENTS_H_
