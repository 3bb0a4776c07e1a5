#include "runtime/scoring/feed_stream.h"

#include <set>

#include "runtime/core/exceptions.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

constexpr size_t kMostBatchesAhead = 2;

WarningHandler WithoutRepeats(WarningHandler note) {
  if (!note) return note;
  struct Heard {
    std::mutex mutex;
    std::set<std::string> messages;
  };
  return [note = std::move(note), heard = std::make_shared<Heard>()](const std::string& message) {
    const std::lock_guard lock(heard->mutex);
    if (heard->messages.insert(message).second) note(message);
  };
}

}  // namespace

StatusOr<std::unique_ptr<FeedStream>> FeedStream::Open(InputPaths paths,
                                                       const std::vector<RowInput>& inputs,
                                                       FeedOptions options, int threads) {
  std::unique_ptr<FeedStream> stream(new FeedStream());
  options.note = WithoutRepeats(std::move(options.note));
  TF_ASSIGN_OR_RETURN(stream->reader_, BatchReader::Open(std::move(paths), inputs,
                                                         std::move(options), &stream->stop_));
  if (threads > 1) stream->thread_ = std::thread(&FeedStream::ReadAhead, stream.get(), threads);
  return stream;
}

FeedStream::~FeedStream() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stop_.Cancel();
  }
  has_changed_.notify_all();
  thread_.join();
}

StatusOr<std::optional<FeedBatch>> FeedStream::Next() {
  if (!thread_.joinable()) return reader_->Next();
  std::unique_lock lock(mutex_);
  has_changed_.wait(lock, [this] { return !ahead_.empty(); });
  Result result = std::move(ahead_.front());
  ahead_.pop_front();
  has_changed_.notify_all();
  return result;
}

void FeedStream::ReadAhead(int threads) {
  for (bool has_more = true; has_more;) {
    Result result;
    try {
      const ScopedThreadCount count(threads);
      result = reader_->Next();
    } catch (...) {
      result = errors::FromCurrentException();
    }
    has_more = result.ok() && result->has_value();
    std::unique_lock lock(mutex_);
    ahead_.push_back(std::move(result));
    has_changed_.notify_all();
    has_changed_.wait(lock,
                      [this] { return ahead_.size() < kMostBatchesAhead || !stop_.Check().ok(); });
    has_more &= stop_.Check().ok();
  }
}

}  // namespace graphrun
