// Loads and runs one side of a comparison, and keeps of it only what the comparison needs.
#ifndef GRAPHRUN_COMPAT_DIFF_SIDE_RUN_H_
#define GRAPHRUN_COMPAT_DIFF_SIDE_RUN_H_

#include <optional>
#include <string>
#include <vector>

#include "compat/diff/counterparts.h"
#include "compat/diff/request.h"
#include "compat/diff/trace.h"

namespace graphrun::compat {

struct SideRun {
  // `optimizes` is false for a side that is to run as it is written, whatever its options say.
  static StatusOr<SideRun> OfA(const DiffRequest& request, bool optimizes, Spool* spool);

  // With the inputs and outputs of A. `a` loses its draws.
  static StatusOr<SideRun> OfB(const DiffRequest& request, bool optimizes, SideRun* a,
                               Spool* spool);

  std::vector<Signature> signatures;
  Arguments inputs;
  std::vector<Tensor> feeds;         // One for each input.
  std::vector<std::string> made_up;  // Descriptions of some of those.
  std::vector<std::string> readable;

  // In B, one for each of A's, if it has that. The outline has a fetch for each that is there.
  std::vector<std::optional<Signature::Argument>> outputs;
  std::vector<Spooled> results;  // One for each fetch, unless the run has failed.

  Outline outline;
  Trace trace;
  Status failure;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_SIDE_RUN_H_
