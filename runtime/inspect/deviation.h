// How far the outputs of a run in a lower precision are from those in float32.
#ifndef GRAPHRUN_RUNTIME_INSPECT_DEVIATION_H_
#define GRAPHRUN_RUNTIME_INSPECT_DEVIATION_H_

#include <string>
#include <vector>

#include "runtime/executor/session.h"

namespace graphrun {

struct Deviation {
  std::string output;

  // As in a Distance, from the exact output.
  double amount = 0;
  bool counts_elements = false;
};

// Runs the call once in the session's precision, and once in float32.
StatusOr<std::vector<Deviation>> DeviationsFromFloat32(Session& session, const CallSignature& call,
                                                       absl::Span<const Tensor> feeds,
                                                       const RunOptions& options);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_DEVIATION_H_
