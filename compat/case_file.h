// The file case.json, which says how to run a model and what must come of it. docs/compatibility.md
// has the format.
#ifndef GRAPHRUN_COMPAT_CASE_FILE_H_
#define GRAPHRUN_COMPAT_CASE_FILE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/tensor_shape.h"

namespace graphrun::compat {

// Paths are relative to the case's folder.
struct Case {
  // Each is the name of a tensor, and that of a .npy file.
  using Files = std::vector<std::pair<std::string, std::string>>;

  std::string model;
  std::optional<std::string> checkpoint;
  std::optional<std::vector<std::string>> tags;
  std::optional<std::string> as_of;      // In place of that of the session's options.
  std::optional<std::string> signature;  // Whose keys the names may be, if not the default one.
  std::vector<std::string> inits;
  std::vector<std::string> targets;
  int64_t steps = 1;
  Files feeds;
  Files fetches;                     // Without files where there is an error.
  std::optional<std::string> error;  // Such as "INVALID_ARGUMENT".
  std::optional<double> rtol;
  std::optional<double> atol;
  std::vector<std::pair<std::string, PartialTensorShape>> shapes;
  std::string gradient_of;
  Files gradients;

  // For information. These are written, but not read.
  std::vector<std::string> ops;
  std::string about;
  std::string written_by;
};

// The path of a file that a case names. Pipes and devices are refused, since they may never end.
StatusOr<std::string> PathInCase(const std::string& folder, const std::string& name);

StatusOr<Case> ReadCase(const std::string& folder);
Status WriteCase(const Case& spec, const std::string& folder);

// The folders at or below `path` that hold a case, sorted. `path` may also be a case.json. Finding
// none is an error.
StatusOr<std::vector<std::string>> FindCases(const std::string& path);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_CASE_FILE_H_
