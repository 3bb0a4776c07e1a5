#include "runtime/scoring/feed_batch.h"

#include <algorithm>

#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// The values of one feed for many rows: in one tensor if their shape is known, or else each alone.
class FeedValues {
 public:
  explicit FeedValues(const RowFeed& feed) : feed_(&feed) {}

  Status Allocate(int64_t rows) {
    TensorShape shape;
    if (!feed_->shape().AsTensorShape(&shape)) {
      each_.resize(rows);
      return OkStatus();
    }
    shape.InsertDim(0, rows);
    TF_ASSIGN_OR_RETURN(all_, Tensor::Allocate(feed_->dtype(), shape));
    return OkStatus();
  }

  Status Set(int64_t index, const TableRow& row) {
    if (each_.empty()) return feed_->Store(row, all_, index);
    TF_ASSIGN_OR_RETURN(each_[index], feed_->Value(row));
    return OkStatus();
  }

  bool AreAlike(int64_t index, int64_t other) const {
    return each_.empty() || each_[index].shape() == each_[other].shape();
  }

  // `indices` rise.
  StatusOr<Tensor> Gather(const std::vector<int64_t>& indices) const {
    if (each_.empty() && std::ssize(indices) == all_.dim_size(0)) return all_;
    std::vector<Tensor> rows;
    for (const int64_t i : indices) rows.push_back(each_.empty() ? all_.SubSlice(i) : each_[i]);
    return StackRows(rows);
  }

 private:
  const RowFeed* feed_;
  Tensor all_;
  std::vector<Tensor> each_;
};

Status SetRow(std::vector<FeedValues>& feeds, int64_t index, const TableRow& row) {
  TF_RETURN_IF_ERROR(row.fault);
  for (FeedValues& feed : feeds) TF_RETURN_IF_ERROR(feed.Set(index, row));
  return OkStatus();
}

}  // namespace

Status FeedBatch::FirstFault() const {
  for (const Row& row : rows) {
    if (!row.fault.ok()) return errors::WithContext(row.fault, place(row.number));
  }
  return OkStatus();
}

StatusOr<std::vector<FeedBatch>> MakeBatches(absl::Span<const TableRow> rows,
                                             const BoundColumns& columns, bool is_costly) {
  const int64_t count = std::ssize(rows);
  std::vector<FeedValues> feeds;
  for (const auto& feed : columns.feeds)
    TF_RETURN_IF_ERROR(feeds.emplace_back(*feed).Allocate(count));
  std::vector<Status> faults(count);
  RunTasks(count, is_costly ? ThreadCount() : 1,
           [&](int64_t i, int /*worker*/) { faults[i] = SetRow(feeds, i, rows[i]); });

  std::vector<FeedBatch> batches;
  for (int64_t i = 0; i < count;) {
    FeedBatch& batch = batches.emplace_back();
    batch.kept.reserve(batches.size() == 1 ? count * columns.kept.size() : 0);
    std::vector<int64_t> sound;
    for (; i < count; ++i) {
      const auto is_like_first = [&](const FeedValues& feed) { return feed.AreAlike(i, sound[0]); };
      if (faults[i].ok()) {
        if (!sound.empty() && !std::ranges::all_of(feeds, is_like_first)) break;
        sound.push_back(i);
      }
      batch.rows.push_back({rows[i].number, faults[i]});
      for (const int position : columns.kept) batch.kept.push_back(rows[i].cells[position]);
    }
    if (sound.empty()) continue;
    for (const FeedValues& feed : feeds) {
      TF_ASSIGN_OR_RETURN(batch.feeds.emplace_back(), feed.Gather(sound));
    }
  }
  return batches;
}

}  // namespace graphrun
