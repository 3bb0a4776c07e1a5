#include "runtime/training/batches.h"

#include <map>
#include <numeric>

#include "runtime/registry/kernel_runner.h"

namespace graphrun {
namespace {

bool CanBeCut(const Graph& graph, Output tensor, const Tensor& value, int64_t size) {
  if (value.dims() == 0) return false;
  const PartialTensorShape declared = DeclaredShape(graph, *tensor.node);
  return declared.dims() < 1 || declared.dim_size(0) < 0 || declared.dim_size(0) == size;
}

}  // namespace

StatusOr<Batches> Batches::Of(const Graph& graph, Feeds feeds, int64_t size, uint64_t seed) {
  std::map<int64_t, std::vector<size_t>> by_rows;
  for (size_t i = 0; i < feeds.size(); ++i) {
    const auto& [tensor, value] = feeds[i];
    if (CanBeCut(graph, tensor, value, size)) by_rows[value.dim_size(0)].push_back(i);
  }
  Batches batches(std::move(feeds), size, seed);
  int64_t examples = 0;
  for (const auto& [rows, positions] : by_rows) {
    if (positions.size() < batches.cut_.size()) continue;
    batches.cut_ = positions;
    examples = rows;
  }
  if (batches.cut_.empty()) {
    return errors::InvalidArgument("no feed has rows that can be cut into batches of ", size);
  }
  if (size < 1 || size > examples) {
    return errors::InvalidArgument("cannot draw batches of ", size, " from ", examples,
                                   " examples");
  }
  // Rows without elements take no memory, so a small file can claim any number of them.
  TF_RETURN_IF_ERROR(Tensor::ByteSize(DT_INT64, {examples}).status());
  batches.order_.resize(examples);
  std::iota(batches.order_.begin(), batches.order_.end(), 0);
  return batches;
}

// One step of a Fisher-Yates shuffle. std::shuffle differs between standard libraries.
int64_t Batches::NextExample() {
  if (drawn_ == order_.size()) drawn_ = 0;
  std::swap(order_[drawn_], order_[drawn_ + random_() % (order_.size() - drawn_)]);
  return order_[drawn_++];
}

StatusOr<std::vector<Tensor>> Batches::Next() {
  std::vector<int64_t> rows(size_);
  std::generate(rows.begin(), rows.end(), [this] { return NextExample(); });
  std::vector<Tensor> values;
  for (const auto& [tensor, value] : feeds_) values.push_back(value);
  for (const size_t position : cut_) {
    TF_ASSIGN_OR_RETURN(values[position], RowsOf(values[position], rows));
  }
  return values;
}

StatusOr<Tensor> RowsOf(const Tensor& values, absl::Span<const int64_t> rows) {
  TF_ASSIGN_OR_RETURN(const NodeInfoPtr gather,
                      MakeNodeInfoForInputs("batch", "Gather", {}, {values.dtype(), DT_INT64}));
  TF_ASSIGN_OR_RETURN(
      const std::vector<Tensor> batch,
      EvaluateNode(gather, {values, Tensor::FromValues<int64>({std::ssize(rows)}, rows)}));
  return batch.front();
}

}  // namespace graphrun
