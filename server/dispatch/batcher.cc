#include "server/dispatch/batcher.h"

#include <algorithm>

namespace graphrun::server {
namespace {

bool HaveLikeRows(const Tensor& a, const Tensor& b) {
  if (!a.IsInitialized() || !b.IsInitialized()) return a.IsInitialized() == b.IsInitialized();
  return a.shape().dim_sizes().subspan(1) == b.shape().dim_sizes().subspan(1);
}

bool CanJoin(const Call& a, const Call& b) {
  return a.signature == b.signature && a.outputs == b.outputs &&
         std::ranges::equal(a.feeds, b.feeds, HaveLikeRows);
}

StatusOr<Tensor> Concatenated(const std::vector<const Tensor*>& parts, int64_t rows) {
  const Tensor& first = *parts.front();
  if (!first.IsInitialized()) return Tensor();
  TensorShape shape = first.shape();
  shape.set_dim(0, rows);
  TF_ASSIGN_OR_RETURN(Tensor whole, Tensor::Allocate(first.dtype(), shape));
  char* next = static_cast<char*>(whole.data());
  for (const Tensor* part : parts) {
    if (part->NumElements() > 0)
      CopyElements(whole.dtype(), part->data(), next, part->NumElements());
    next += part->TotalBytes();
  }
  return whole;
}

StatusOr<Tensors> RunJoined(const std::vector<const Call*>& calls, int64_t rows,
                            const Cancellation& cancellation) {
  Call joined = *calls.front();
  for (size_t i = 0; i < joined.feeds.size(); ++i) {
    std::vector<const Tensor*> parts;
    for (const Call* call : calls) parts.push_back(&call->feeds[i]);
    TF_ASSIGN_OR_RETURN(joined.feeds[i], Concatenated(parts, rows));
  }
  return joined.Run(cancellation);
}

}  // namespace

Batcher::Batcher(int threads, std::chrono::duration<double> patience, Metrics* metrics)
    : patience_(patience), metrics_(metrics) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Serve(); });
}

Batcher::~Batcher() {
  {
    const std::lock_guard lock(mutex_);
    hurries_ = is_ending_ = true;
  }
  changed_.notify_all();
}

void Batcher::Hurry() {
  const std::lock_guard lock(mutex_);
  hurries_ = true;
  changed_.notify_all();
}

int64_t Batcher::RowsOf(const Call& call) {
  if (!call.signature->is_batchable) return 0;
  std::optional<int64_t> rows;
  for (const Tensor& feed : call.feeds) {
    if (!feed.IsInitialized()) continue;
    if (feed.dims() == 0 || feed.dim_size(0) != rows.value_or(feed.dim_size(0))) return 0;
    rows = feed.dim_size(0);
  }
  return rows && *rows <= call.version->batching()->max_rows ? *rows : 0;
}

Status Batcher::Add(const Call* call, Done done) {
  const BatchingOptions& options = *call->version->batching();
  const int64_t rows = RowsOf(*call);
  std::unique_lock lock(mutex_);
  int64_t& waiting_rows = waiting_rows_[call->version.get()];
  if (waiting_rows + rows > options.max_enqueued_batches * options.max_rows) {
    return errors::Unavailable("the batching queue of '", call->version->name(), "' is full, with ",
                               waiting_rows, " rows; see max_enqueued_batches");
  }
  waiting_rows += rows;

  auto batch = std::ranges::find_if(waiting_, [&](const Batch& open) {
    return open.rows + rows <= options.max_rows && CanJoin(*open.members.front().call, *call);
  });
  const bool is_new = batch == waiting_.end();
  if (is_new) batch = waiting_.insert(waiting_.end(), {.due = Clock::now() + options.timeout});
  batch->members.push_back({call, rows, std::move(done)});
  batch->rows += rows;
  const bool is_full = batch->rows == options.max_rows;
  if (is_full) batch->due = std::min(batch->due, Clock::now());
  lock.unlock();
  if (is_new || is_full) changed_.notify_one();
  return OkStatus();
}

std::optional<Batcher::Batch> Batcher::TakeBatch() {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty() || !is_ending_) {
    const auto first = std::ranges::min_element(waiting_, {}, &Batch::due);
    if (first == waiting_.end()) {
      changed_.wait(lock);
    } else if (const Clock::time_point due = first->due; !hurries_ && Clock::now() < due) {
      changed_.wait_until(lock, due);
    } else {
      Batch batch = std::move(*first);
      waiting_.erase(first);
      const ModelVersion* const version = batch.members.front().call->version.get();
      if ((waiting_rows_[version] -= batch.rows) == 0) waiting_rows_.erase(version);
      if (!waiting_.empty()) changed_.notify_one();  // Another thread now watches the next one.
      return batch;
    }
  }
  return std::nullopt;
}

void Batcher::Serve() {
  while (const std::optional<Batch> batch = TakeBatch()) Run(*batch);
}

void Batcher::Run(const Batch& batch) const {
  std::vector<const Call*> calls;
  for (const Member& member : batch.members) calls.push_back(member.call);
  if (metrics_ != nullptr) metrics_->CountBatch(calls.front()->version->name(), batch.rows);
  const StatusOr<Tensors> results = RunJoined(calls, batch.rows, Cancellation(patience_));
  const auto has_rows = [&batch](const Tensor& result) {
    return result.dims() > 0 && result.dim_size(0) == batch.rows;
  };
  const bool can_divide = results.ok() && std::ranges::all_of(*results, has_rows);
  int64_t row = 0;
  for (const Member& member : batch.members) {
    std::optional<Tensors> own;
    if (can_divide) {
      own.emplace();
      for (const Tensor& result : *results) own->push_back(result.Slice(row, row + member.rows));
    }
    row += member.rows;
    member.done(std::move(own));
  }
}

}  // namespace graphrun::server
