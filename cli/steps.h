// Runs the targets of `run`, and saves what they have learnt.
#ifndef GRAPHRUN_CLI_STEPS_H_
#define GRAPHRUN_CLI_STEPS_H_

#include "cli/call.h"
#include "cli/deadline.h"
#include "cli/results.h"

namespace graphrun::cli {

// `fetch` may be null without --print-every. With --save, a signal or the deadline stops the run
// between two steps, and those that are done are saved; after a signal the process then ends.
Status RunSteps(const Flags& flags, Call& call, Callable& step, Callable* fetch,
                const Results& destination, Deadline& deadline);

// Whether a run failed because an iterator or a closed queue has nothing more to give.
bool IsEndOfData(const Graph& graph, const Status& status);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_STEPS_H_
