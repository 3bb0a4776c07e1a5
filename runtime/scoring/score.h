// Streams the rows of files through a model, and writes a row of results for each.
#ifndef GRAPHRUN_RUNTIME_SCORING_SCORE_H_
#define GRAPHRUN_RUNTIME_SCORING_SCORE_H_

#include <functional>
#include <vector>

#include "runtime/scoring/batch_reader.h"
#include "runtime/scoring/result_table.h"

namespace graphrun {

struct ScoreCounts {
  int64_t rows = 0;
  int64_t bad_rows = 0;
  Status first_fault;     // With its place.
  double share_read = 0;  // From 0 to 1, and 0 where that is unknown.
};

struct ScoreJob {
  InputPaths paths;
  RowInputs inputs;
  std::vector<RowOutput> outputs;  // With the shapes that the model declares.
  FeedOptions feeds;
  ResultOptions results;  // Without an error column, a bad row ends the job.
  RunOptions run_options;
  WarningHandler warn;

  // Gets the text of each batch in turn, and the counts with that.
  std::function<Status(std::string_view text, const ScoreCounts& counts)> write;
};

// `signature`, which may be null, may know more of its shape than the graph does.
RowOutput DescribeRowOutput(const GraphView& view, const Signature* signature, Output tensor,
                            std::string name);

// The rows of pictures and recordings always keep their "file". The rows before an error have been
// written.
StatusOr<ScoreCounts> Score(Session& session, ScoreJob job);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_SCORE_H_
