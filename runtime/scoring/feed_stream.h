// Streams the rows of files as batches of feeds for a model. docs/scoring.md has the rules.
//
//   TF_ASSIGN_OR_RETURN(InputPaths paths, FindInputPaths({"photos"}));
//   TF_ASSIGN_OR_RETURN(RowInputs inputs, FindRowInputs(view, signature, session, endpoints));
//   FeedOptions options;
//   options.columns.extras = {{.name = "folder", .dtype = DT_STRING, .shape = {kUnknownDim}}};
//   TF_ASSIGN_OR_RETURN(auto stream, FeedStream::Open(paths, inputs.open, options, threads));
//   while (true) {
//     TF_ASSIGN_OR_RETURN(std::optional<FeedBatch> batch, stream->Next());
//     if (!batch) break;
//     TF_RETURN_IF_ERROR(batch->FirstFault());
//     // batch->feeds has a tensor for each of stream->inputs(), and then the folders' names.
//   }
#ifndef GRAPHRUN_RUNTIME_SCORING_FEED_STREAM_H_
#define GRAPHRUN_RUNTIME_SCORING_FEED_STREAM_H_

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/scoring/batch_reader.h"

namespace graphrun {

// For one thread.
class FeedStream {
 public:
  // With several `threads`, the next batches are read and decoded while the caller works. Each
  // note is given once.
  static StatusOr<std::unique_ptr<FeedStream>> Open(InputPaths paths,
                                                    const std::vector<RowInput>& inputs,
                                                    FeedOptions options, int threads);
  FeedStream(const FeedStream&) = delete;
  FeedStream& operator=(const FeedStream&) = delete;
  ~FeedStream();

  // Those that have a default and no column are left out.
  const std::vector<FedInput>& inputs() const { return reader_->inputs(); }

  // Nothing at the end. The rows before an error come before it. Do not call it after either.
  StatusOr<std::optional<FeedBatch>> Next();

 private:
  using Result = StatusOr<std::optional<FeedBatch>>;

  FeedStream() = default;

  void ReadAhead(int threads);

  Cancellation stop_;
  std::unique_ptr<BatchReader> reader_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::deque<Result> ahead_;
  std::thread thread_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_FEED_STREAM_H_
