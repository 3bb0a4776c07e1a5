// Reads the examples of a fine-tuning from the files that `graphrun score` takes.
#ifndef GRAPHRUN_RUNTIME_TRAINING_ROW_EXAMPLES_H_
#define GRAPHRUN_RUNTIME_TRAINING_ROW_EXAMPLES_H_

#include <vector>

#include "runtime/scoring/batch_reader.h"
#include "runtime/training/fine_tuning.h"

namespace graphrun {

// The inputs that `given` lacks. Unless it has the labels, those are in the column "label" or
// "labels", or for pictures and recordings the names of their folders. With `labels_are_names`,
// even digits are read as text.
//
// All rows are read now, so a bad one is an error before any training. Pictures and recordings that
// would take too much memory are then read again for each batch.
StatusOr<std::vector<TrainingInput>> ReadRowExamples(const FineTuning& tuning,
                                                     const InputPaths& paths, FeedOptions options,
                                                     const std::vector<TrainingInput>& given,
                                                     bool labels_are_names);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_ROW_EXAMPLES_H_
