// The part of `check` that only running can tell: whether a model restores, initialises and runs.
#ifndef GRAPHRUN_COMPAT_TRIAL_H_
#define GRAPHRUN_COMPAT_TRIAL_H_

#include <vector>

#include "compat/findings.h"
#include "runtime/graph/dependencies.h"
#include "runtime/model/model.h"

namespace graphrun::compat {

struct TrialOptions {
  double timeout_seconds = 20;        // For all of it.
  std::vector<std::string> readable;  // Besides the model's own files.
};

// The kind of the notes that say why a model without errors has not been seen to work.
inline constexpr const char* kUntried = "untried";

// Runs each call once on made-up inputs, in a session that may write no file and prints nothing.
// Without `calls`, it runs the likeliest output. A failure that the inputs may be to blame for is a
// finding of the kind kUntried.
Status TryModel(const Model& model, std::vector<Endpoints> calls, const TrialOptions& options,
                Findings& findings);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_TRIAL_H_
