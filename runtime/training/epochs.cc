#include "runtime/training/epochs.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace graphrun {
namespace {

// Fisher and Yates's. std::shuffle differs between standard libraries.
std::vector<int64_t> Shuffled(std::vector<int64_t> rows, uint64_t seed, uint64_t round) {
  std::seed_seq seeds = {seed, seed >> 32, round, round >> 32};
  std::mt19937_64 random(seeds);
  for (size_t i = 0; i < rows.size(); ++i)
    std::swap(rows[i], rows[i + random() % (rows.size() - i)]);
  return rows;
}

}  // namespace

// Files are often sorted by class, so the last examples would be no fair sample.
Epochs::Epochs(const Layout& layout) : layout_(layout), training_(layout.examples) {
  std::iota(training_.begin(), training_.end(), 0);
  if (layout.held_out > 0) training_ = Shuffled(std::move(training_), layout.seed, 0);
  held_out_.assign(training_.end() - layout.held_out, training_.end());
  training_.resize(layout.examples - layout.held_out);
}

int64_t Epochs::StepsFor(const std::vector<int64_t>& rows) const {
  return (std::ssize(rows) + layout_.batch - 1) / layout_.batch;
}

Epochs::Batch Epochs::At(int64_t step) {
  if (const int64_t epoch = step / steps_per_epoch(); epoch != epoch_) {
    epoch_ = epoch;
    const bool keeps_order = layout_.is_batch_fixed && layout_.batch == layout_.examples;
    order_ = keeps_order ? training_ : Shuffled(training_, layout_.seed, epoch + 1);
  }
  int64_t position = step % steps_per_epoch();
  Batch batch{.is_validation = position >= StepsFor(training_)};
  if (batch.is_validation) position -= StepsFor(training_);
  const std::vector<int64_t>& rows = batch.is_validation ? held_out_ : order_;
  const int64_t start = position * layout_.batch;
  batch.fresh_rows = std::min(layout_.batch, std::ssize(rows) - start);
  for (int64_t i = 0; i < (layout_.is_batch_fixed ? layout_.batch : batch.fresh_rows); ++i) {
    batch.rows.push_back(rows[(start + i) % std::ssize(rows)]);
  }
  return batch;
}

}  // namespace graphrun
