// Consecutive rows of one file, as the feeds of one run.
#ifndef GRAPHRUN_RUNTIME_SCORING_FEED_BATCH_H_
#define GRAPHRUN_RUNTIME_SCORING_FEED_BATCH_H_

#include <vector>

#include "runtime/scoring/column_binder.h"

namespace graphrun {

struct FeedBatch {
  struct Row {
    int64_t number = 0;  // For `place`.
    Status fault;        // Why it gives no feeds.
  };

  // That of the first bad row, with its place.
  Status FirstFault() const;

  std::vector<Row> rows;
  RowReader::Place place;

  // For each fed input and then each extra, with a first axis that counts the rows without a
  // fault. It is there even for an input that has no batch axis. Empty if there are no such rows.
  std::vector<Tensor> feeds;

  std::vector<TableCell> kept;  // Those of each row in turn, bad rows too.
  double share_read = 0;        // Of all the files, from 0 to 1. It is 0 where that is unknown.
};

// One batch, or several where the rows' values differ in shape: nothing is padded. With
// `is_costly`, rows are decoded on ThreadCount() threads.
StatusOr<std::vector<FeedBatch>> MakeBatches(absl::Span<const TableRow> rows,
                                             const BoundColumns& columns, bool is_costly);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_FEED_BATCH_H_
