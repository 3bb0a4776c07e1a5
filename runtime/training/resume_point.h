// What a training that was stopped needs in order to go on. docs/training.md has the format.
#ifndef GRAPHRUN_RUNTIME_TRAINING_RESUME_POINT_H_
#define GRAPHRUN_RUNTIME_TRAINING_RESUME_POINT_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/registry/saved_state.h"

namespace graphrun {

struct ResumePoint {
  std::map<std::string, std::string> job;  // All that must stay the same, such as "--batch".
  int64_t step = 0;                        // How many are done.
  std::vector<double> sums;                // Behind the figures of the epoch that is under way.
  SavedState training;                     // Of the session that trains.
  SavedState initial;  // Of the model before training, if initialisers gave that.
};

// The folder for the training whose result is to be `out`, which it lies beside.
std::string ResumeFolderFor(const std::string& out);

// None if the folder holds none.
StatusOr<std::optional<ResumePoint>> ReadResumePoint(const std::string& folder);

// If this fails or is killed, the point before it stays whole.
Status WriteResumePoint(const std::string& folder, const ResumePoint& point);

// Removes the folder too, unless it holds anything else.
void RemoveResumePoint(const std::string& folder);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_RESUME_POINT_H_
