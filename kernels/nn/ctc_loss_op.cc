// The loss of connectionist temporal classification (Graves et al., 2006), and its gradient. The
// logits are [time, batch, classes]. The blank is the last class for CTCLoss, and the first for
// CTCLossV2.
#include <cmath>

#include "kernels/formulas/reduction.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/nn/loss_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

constexpr double kLogZero = -std::numeric_limits<double>::infinity();

// The paths that spell one sequence of labels. They pass through states, which are the labels with
// a blank before, between and after them.
class CtcLattice {
 public:
  CtcLattice(DimsView labels, int64_t classes, int64_t blank, bool merges_repeats)
      : classes_(classes), merges_repeats_(merges_repeats), states_{blank} {
    for (const int64_t label : labels) states_.insert(states_.end(), {label, blank});
  }

  // Evaluate keeps this many tables, with an entry for each step and state.
  static constexpr int64_t kTables = 3;

  int64_t states() const { return std::ssize(states_); }

  // Returns the loss, and fills the gradient. The time steps of both arrays lie `stride` apart.
  // `tables` is scratch space.
  double Evaluate(const double* logits, int64_t steps, int64_t stride, double* gradient,
                  double* tables) const {
    const int64_t count = states();
    const int64_t size = steps * count;
    const absl::Span<double> emitted(tables, size);
    double* const before = tables + size;
    double* const after = before + size;
    for (int64_t t = 0; t < steps; ++t) {
      const double normalizer = Softmax(logits + t * stride, gradient + t * stride);
      for (int64_t s = 0; s < count; ++s) {
        emitted[t * count + s] = logits[t * stride + states_[s]] - normalizer;
      }
    }
    FindArrivals(emitted, /*is_backward=*/false, before);
    FindArrivals(emitted, /*is_backward=*/true, after);
    const auto through = [&](int64_t i) { return before[i] + emitted[i] + after[i]; };
    double total = kLogZero;
    for (int64_t s = 0; s < count; ++s) total = formula::LogSumExp()(total, through(s));
    for (int64_t i = 0; i < size && total != kLogZero; ++i) {
      gradient[i / count * stride + states_[i % count]] -= std::exp(through(i) - total);
    }
    return -total;
  }

 private:
  // Returns the logarithm of the sum that it divides by.
  double Softmax(const double* logits, double* probabilities) const {
    const double highest = *std::max_element(logits, logits + classes_);
    double sum = 0;
    for (int64_t c = 0; c < classes_; ++c) {
      probabilities[c] = std::exp(logits[c] - highest);
      sum += probabilities[c];
    }
    for (int64_t c = 0; c < classes_; ++c) probabilities[c] /= sum;
    return highest + std::log(sum);
  }

  // For each step and state, the log probability of all that a path there emits before that step
  // or, going backward, after it.
  void FindArrivals(absl::Span<const double> emitted, bool is_backward, double* arrivals) const {
    const int64_t count = states();
    const int64_t size = std::ssize(emitted);
    const auto label = [&](int64_t s) { return states_[is_backward ? count - 1 - s : s]; };
    const auto position = [&](int64_t i) { return is_backward ? size - 1 - i : i; };
    std::fill_n(arrivals, size, kLogZero);
    for (int64_t s = 0; s < std::min<int64_t>(count, 2); ++s) arrivals[position(s)] = 0;
    for (int64_t i = count; i < size; ++i) {
      const int64_t s = i % count;
      const bool is_blank = s % 2 == 0;
      double& arrival = arrivals[position(i)];
      const auto come_from = [&](int64_t distance) {
        const int64_t source = position(i - count - distance);
        arrival = formula::LogSumExp()(arrival, arrivals[source] + emitted[source]);
      };
      if (is_blank || merges_repeats_) come_from(0);
      if (s >= 1) come_from(1);
      if (s >= 2 && !is_blank && !(merges_repeats_ && label(s) == label(s - 2))) come_from(2);
    }
  }

  int64_t classes_;
  bool merges_repeats_;
  Dims states_;
};

// The rows of the sparse matrix of labels.
StatusOr<std::vector<Dims>> ReadLabelRows(const Tensor& indices, const Tensor& values,
                                          int64_t batch) {
  std::vector<Dims> rows(batch);
  std::pair<int64_t, int64_t> previous = {-1, -1};
  for (int64_t i = 0; i < values.NumElements(); ++i) {
    const std::pair<int64_t, int64_t> index = {indices.data<int64>()[2 * i],
                                               indices.data<int64>()[2 * i + 1]};
    if (index.first < 0 || index.first >= batch || index.second < 0 || index <= previous) {
      return errors::InvalidArgument("labels_indices[", i, "] is [", index.first, ",", index.second,
                                     "], which is out of order or outside a batch of ", batch);
    }
    rows[index.first].push_back(values.data<int32>()[i]);
    previous = index;
  }
  return rows;
}

enum class BlankClass { kFirst, kLast };

// Where the blank is last, a label from there on ends the sequence.
StatusOr<Dims> TargetLabels(Dims labels, int64_t classes, BlankClass blank,
                            bool collapses_repeats) {
  if (collapses_repeats) labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  if (blank == BlankClass::kFirst) {
    if (std::ranges::count(labels, 0) > 0)
      return errors::InvalidArgument("labels must not have the blank, which is 0");
    TF_RETURN_IF_ERROR(CheckIndexRange("labels", labels, classes));
    return labels;
  }
  if (labels.empty()) return errors::InvalidArgument("it has no labels");
  while (!labels.empty() && labels.back() >= classes - 1) labels.pop_back();
  TF_RETURN_IF_ERROR(CheckIndexRange("labels", labels, classes - 1));
  return labels;
}

// None for a member of the batch that is left out, with a loss of zero.
StatusOr<std::optional<CtcLattice>> MakeLattice(const OpKernelContext& context, const Dims& labels,
                                                int64_t steps, BlankClass blank) {
  const Tensor& logits = context.input(0);
  const int64_t classes = logits.dim_size(2);
  if (steps < 0 || steps > logits.dim_size(0)) {
    return errors::InvalidArgument("sequence_length must be in [0, ", logits.dim_size(0),
                                   "], found ", steps);
  }
  TF_ASSIGN_OR_RETURN(
      const Dims targets,
      TargetLabels(labels, classes, blank, AttrOf(context, "preprocess_collapse_repeated").b()));
  const bool is_too_long = std::ssize(labels) > steps;
  if (is_too_long && !AttrOf(context, "ignore_longer_outputs_than_inputs").b()) {
    return errors::InvalidArgument(labels.size(), " labels do not fit in ", steps,
                                   " time steps; ignore_longer_outputs_than_inputs would allow it");
  }
  if (is_too_long || steps == 0) return std::optional<CtcLattice>();
  return std::optional(CtcLattice(targets, classes, blank == BlankClass::kFirst ? 0 : classes - 1,
                                  AttrOf(context, "ctc_merge_repeated").b()));
}

Status CtcLossWith(OpKernelContext* context, BlankClass blank) {
  TF_RETURN_IF_ERROR(CtcLossShape(context->input(0).shape(), context->input(1).shape(),
                                  context->input(2).shape(), context->input(3).shape())
                         .status());
  TF_ASSIGN_OR_RETURN(const Tensor logits, ConvertedTo(context, context->input(0), DT_DOUBLE));
  if (logits.NumElements() == 0) {
    return errors::InvalidArgument("inputs must not be empty, found shape ", logits.shape());
  }
  const int64_t batch = logits.dim_size(1);
  const int64_t classes = logits.dim_size(2);
  const absl::Span<const int32> steps = context->input(3).values<int32>();
  TF_ASSIGN_OR_RETURN(const std::vector<Dims> labels,
                      ReadLabelRows(context->input(1), context->input(2), batch));
  std::vector<std::optional<CtcLattice>> lattices;
  int64_t largest_table = 0;
  for (int64_t i = 0; i < batch; ++i) {
    StatusOr<std::optional<CtcLattice>> lattice = MakeLattice(*context, labels[i], steps[i], blank);
    TF_RETURN_IF_ERROR(errors::WithContext(lattice.status(), "sequence ", i));
    if (*lattice) largest_table = std::max(largest_table, steps[i] * (*lattice)->states());
    lattices.push_back(*std::move(lattice));
  }

  Tensor losses;
  Tensor gradient;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, {batch}, &losses));
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, logits.shape(), &gradient));
  std::ranges::fill(gradient.values<double>(), 0);
  const int64_t shards = std::min<int64_t>(batch, ThreadCount());
  Tensor scratch;
  TF_RETURN_IF_ERROR(
      context->allocate_temp(DT_DOUBLE, {shards, CtcLattice::kTables, largest_table}, &scratch));
  const auto evaluate = [&](int64_t first_shard, int64_t end_shard) {
    double* const tables = scratch.data<double>() + first_shard * StrideOf(scratch, 0);
    for (int64_t i = batch * first_shard / shards; i < batch * end_shard / shards; ++i) {
      const std::optional<CtcLattice>& lattice = lattices[i];
      losses.data<double>()[i] =
          lattice
              ? lattice->Evaluate(logits.data<double>() + i * classes, steps[i], batch * classes,
                                  gradient.data<double>() + i * classes, tables)
              : 0;
    }
  };
  ParallelFor(shards, 100 * static_cast<double>(logits.NumElements()) / static_cast<double>(shards),
              evaluate);
  TF_RETURN_IF_ERROR(SetConvertedOutput(context, 0, losses));
  return SetConvertedOutput(context, 1, gradient);
}

Status CtcLoss(OpKernelContext* context) { return CtcLossWith(context, BlankClass::kLast); }
Status CtcLossV2(OpKernelContext* context) { return CtcLossWith(context, BlankClass::kFirst); }

REGISTER_CPU_FUNCTION(CtcLoss, "CTCLoss");
REGISTER_CPU_FUNCTION(CtcLossV2, "CTCLossV2");

}  // namespace
}  // namespace graphrun
