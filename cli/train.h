// What the parts of `graphrun train` share.
#ifndef GRAPHRUN_CLI_TRAIN_H_
#define GRAPHRUN_CLI_TRAIN_H_

#include <optional>
#include <string>
#include <vector>

#include "cli/command_files.h"
#include "cli/flags.h"
#include "runtime/scoring/batch_reader.h"
#include "runtime/training/trainer.h"

namespace graphrun::cli {

struct TrainFlags : Flags {
  std::vector<std::string> rows;  // Files, folders and patterns.
  FeedOptions row_options;
  int64_t epochs = 1;
  std::optional<double> validation;
  std::optional<double> save_interval;
};

// Reads all that the flags name, and adds the files to `files`.
StatusOr<Examples> ReadTrainingExamples(const TrainFlags& flags, FineTuning& tuning,
                                        CommandFiles& files);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_TRAIN_H_
