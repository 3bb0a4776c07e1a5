// Finds where two models, or one model under two settings, part ways. docs/debugging.md has the
// rules.
#ifndef GRAPHRUN_COMPAT_DIFF_DIFF_H_
#define GRAPHRUN_COMPAT_DIFF_DIFF_H_

#include "compat/diff/report.h"
#include "compat/diff/request.h"

namespace graphrun::compat {

// Only one side is in memory at a time. That the run of one side fails is a difference; that both
// fail, or that one does not load, is an error.
StatusOr<DiffReport> DiffModels(const DiffRequest& request);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_DIFF_H_
