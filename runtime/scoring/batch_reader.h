// Reads files one after another, and cuts their rows into batches. See feed_stream.h for the same
// on a thread of its own.
#ifndef GRAPHRUN_RUNTIME_SCORING_BATCH_READER_H_
#define GRAPHRUN_RUNTIME_SCORING_BATCH_READER_H_

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/io/rows/input_paths.h"
#include "runtime/io/rows/open_rows.h"
#include "runtime/scoring/feed_batch.h"

namespace graphrun {

struct FeedOptions {
  ColumnRules columns;
  RowFormat format = RowFormat::kUnknown;  // Overrules the files' names.

  // Only every `shards`th row is taken, from row `shard` on. Both count over all files.
  int64_t shard = 0;
  int64_t shards = 1;

  // The most rows of a batch. With 0, that follows from the size of the rows and from the model's
  // number of parameters, but never from a timing, so that a job gives the same bits each time.
  int64_t batch_rows = 0;
  int64_t parameter_count = 0;

  WarningHandler note;  // Must be thread-safe.
};

// The first size of the inputs that fix it and have a batch axis, or else 0.
int64_t FixedBatchSize(const std::vector<FedInput>& inputs);

// Not thread-safe.
class BatchReader {
 public:
  // Opens the first file that has anything in it. `cancellation` may be null.
  static StatusOr<std::unique_ptr<BatchReader>> Open(InputPaths paths,
                                                     const std::vector<RowInput>& inputs,
                                                     FeedOptions options,
                                                     const Cancellation* cancellation);

  const std::vector<FedInput>& inputs() const { return inputs_; }

  // Nothing at the end. The rows before an error come before it.
  StatusOr<std::optional<FeedBatch>> Next();

 private:
  BatchReader(InputPaths paths, ColumnBinder binder, FeedOptions options,
              const Cancellation* cancellation);

  // These leave `reader_` null once no file is left.
  Status OpenNextFile();
  Status OpenTable(const InputPaths::Table& table);

  Status ReadBatches();
  int64_t LoadOf(const TableRow& row) const;
  double ShareRead() const;

  InputPaths paths_;
  ColumnBinder binder_;
  FeedOptions options_;
  const Cancellation* cancellation_;
  std::vector<FedInput> inputs_;
  std::vector<double> shares_;  // Of the bytes that come before each table, and of all.

  size_t next_table_ = 0;
  std::string name_;  // Of the file at hand.
  std::unique_ptr<RowReader> reader_;
  BoundColumns columns_;
  bool is_file_done_ = false;

  int64_t rows_read_ = 0;
  std::vector<TableRow> rows_;
  std::deque<FeedBatch> ready_;
  Status end_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_BATCH_READER_H_
