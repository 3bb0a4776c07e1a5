// Cuts the feeds of a training step into batches.
#ifndef GRAPHRUN_RUNTIME_TRAINING_BATCHES_H_
#define GRAPHRUN_RUNTIME_TRAINING_BATCHES_H_

#include <random>
#include <vector>

#include "runtime/inspect/made_up_inputs.h"

namespace graphrun {

// Every batch is full. The examples are shuffled anew for each epoch, in an order that follows from
// the seed on any platform, and a batch may span two epochs.
class Batches {
 public:
  // The number of examples is the commonest first size among the feeds, or the largest of those.
  // A feed of any other size stays whole, as does one whose placeholder insists on that size.
  static StatusOr<Batches> Of(const Graph& graph, Feeds feeds, int64_t size, uint64_t seed);

  int64_t examples() const { return std::ssize(order_); }

  // The positions of the feeds that are cut.
  const std::vector<size_t>& cut() const { return cut_; }

  // A value for each feed.
  StatusOr<std::vector<Tensor>> Next();

 private:
  Batches(Feeds feeds, int64_t size, uint64_t seed)
      : feeds_(std::move(feeds)), size_(size), random_(seed) {}

  int64_t NextExample();

  Feeds feeds_;
  int64_t size_;
  std::mt19937_64 random_;
  std::vector<size_t> cut_;
  std::vector<int64_t> order_;
  size_t drawn_ = 0;  // In this epoch.
};

// These rows of `values`, in this order.
StatusOr<Tensor> RowsOf(const Tensor& values, absl::Span<const int64_t> rows);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_BATCHES_H_
