// Resolves the arguments that name parts of a graph. Names and paths may both contain '=', so an
// argument is split at the first '=' that follows the name of a tensor.
#ifndef GRAPHRUN_CLI_ARGUMENTS_H_
#define GRAPHRUN_CLI_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/inspect/made_up_inputs.h"

namespace graphrun::cli {

struct Fetch {
  Output tensor;
  std::optional<std::string> path;  // Without one, the result is printed.
};

// Reads the values, and reports conversions as notes.
StatusOr<Feeds> ResolveFeeds(const Graph& graph, const std::vector<std::string>& arguments);

StatusOr<std::vector<Fetch>> ResolveFetches(const Graph& graph,
                                            const std::vector<std::string>& arguments);

StatusOr<ShapeOverrides> ResolveShapes(const Graph& graph,
                                       const std::vector<std::string>& arguments);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_ARGUMENTS_H_
