// What is to be compared, and on which inputs.
#ifndef GRAPHRUN_COMPAT_DIFF_REQUEST_H_
#define GRAPHRUN_COMPAT_DIFF_REQUEST_H_

#include <functional>
#include <string>
#include <vector>

#include "runtime/inspect/distance.h"
#include "runtime/inspect/made_up_inputs.h"
#include "runtime/model/model.h"

namespace graphrun::compat {

struct DiffSide {
  // `name` is one of device, precision, as-of, optimize, allow-tf32, threads, plugin, signature,
  // tags and checkpoint, which mean what the command line's flags do.
  Status Set(std::string_view name, const std::string& value);

  std::string path;
  LoadOptions load;
  std::string signature;  // Empty for the default one.
  SessionOptions session;
  std::vector<std::string> plugins;   // These are loaded for this side alone.
  std::vector<std::string> settings;  // What Set was given, for the report.
};

struct DiffInputs {
  Feeds feeds;
  ShapeOverrides shapes;  // Of inputs to make up.
  std::vector<std::string> readable;
};

struct DiffRequest {
  DiffSide a;
  DiffSide b;

  // Looks up the inputs in A, once that is loaded. What it leaves out is made up, and B gets the
  // same values. `input_names` has those among its names that may lead into functions.
  std::function<StatusOr<DiffInputs>(const Model& a)> inputs;
  std::vector<std::string> input_names;

  // Names in A and in B. An empty one in B is found from that in A. Without any, they are the
  // outputs of A's signature, or its likely outputs.
  std::vector<std::pair<std::string, std::string>> fetches;

  // Both sides run these first, as a case does. Without `inits`, they run the graph's initialisers.
  std::vector<std::string> inits;
  std::vector<std::string> targets;
  int64_t steps = 1;

  Tolerance tolerance;
  RunOptions run;
  WarningHandler warn;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_REQUEST_H_
