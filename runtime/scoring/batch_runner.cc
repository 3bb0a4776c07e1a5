#include "runtime/scoring/batch_runner.h"

#include <algorithm>

#include "runtime/scoring/batch_reader.h"

namespace graphrun {
namespace {

// The others are the model's, the machine's or the user's doing.
bool CouldBeFaultOfRow(const Status& status) {
  return errors::IsInvalidArgument(status) || errors::IsOutOfRange(status) ||
         errors::IsDataLoss(status) || errors::IsResourceExhausted(status);
}

StatusOr<Tensor> FilledUp(const Tensor& rows, int64_t size) {
  if (rows.dim_size(0) >= size) return rows;
  std::vector<Tensor> all;
  for (int64_t i = 0; i < size; ++i)
    all.push_back(rows.SubSlice(std::min(i, rows.dim_size(0) - 1)));
  return StackRows(all);
}

}  // namespace

StatusOr<BatchRunner> BatchRunner::Create(Session& session, const RowInputs& inputs,
                                          const std::vector<FedInput>& fed,
                                          std::vector<RowOutput> outputs, WarningHandler note) {
  BatchRunner runner;
  runner.outputs_ = std::move(outputs);
  runner.note_ = std::move(note);
  CallSignature call;
  for (const FedInput& each : fed) call.feeds.push_back(each.input.tensor);
  for (const RowInput& input : inputs.open) {
    if (!input.default_value || std::ranges::count(call.feeds, input.tensor) > 0) continue;
    call.feeds.push_back(input.tensor);
    runner.fixed_.push_back(*input.default_value);
  }
  for (const auto& [tensor, value] : inputs.fixed) {
    call.feeds.push_back(tensor.name());
    runner.fixed_.push_back(value);
  }
  for (const RowOutput& output : runner.outputs_) call.fetches.push_back(output.tensor);
  TF_ASSIGN_OR_RETURN(runner.callable_, session.Prepare(call));
  TF_RETURN_IF_ERROR(runner.ChooseAxes(fed));
  return runner;
}

Status BatchRunner::ChooseAxes(const std::vector<FedInput>& fed) {
  fixed_rows_ = FixedBatchSize(fed);
  if (fixed_rows_ > 0) most_rows_ = fixed_rows_;
  for (const FedInput& each : fed) {
    input_has_batch_.push_back(each.has_batch_axis);
    if (each.has_batch_axis) continue;
    TF_RETURN_IF_ERROR(RunAlone(StrCat("the input '", each.input.name, "' has no batch axis")));
  }
  const bool is_batched = std::ranges::any_of(fed, &FedInput::has_batch_axis);
  for (RowOutput& output : outputs_) {
    const int64_t first = output.shape.dims() > 0 ? output.shape.dim_size(0) : kUnknownDim;
    const bool counts_rows = is_batched && output.shape.dims() != 0 &&
                             (first == kUnknownDim || (first > 0 && first == fixed_rows_));
    if (!counts_rows) {
      TF_RETURN_IF_ERROR(RunAlone(StrCat("the output '", output.name, "' has no batch axis")));
    }
    output_has_batch_.push_back(counts_rows || first == 1);
    if (output_has_batch_.back()) output.shape = WithoutBatch(output.shape);
  }
  return OkStatus();
}

Status BatchRunner::RunAlone(const std::string& reason) {
  if (fixed_rows_ > 1) {
    return errors::FailedPrecondition("the model takes ", fixed_rows_, " rows at a time, but ",
                                      reason, "; --fetch and --feed can leave it out");
  }
  if (std::exchange(most_rows_, 1) > 1 && note_) {
    note_(StrCat("rows run one at a time, since ", reason));
  }
  return OkStatus();
}

Status BatchRunner::Run(const std::vector<Tensor>& feeds, const RunOptions& options,
                        Receiver receive) {
  if (feeds.empty()) return OkStatus();
  return RunRange({feeds, options, receive}, 0, feeds.front().dim_size(0)).status();
}

StatusOr<bool> BatchRunner::RunRange(const Job& job, int64_t begin, int64_t end) {
  bool are_sound = true;
  while (begin < end) {
    const int64_t count = std::min(end - begin, most_rows_);
    const StatusOr<std::vector<Tensor>> results = RunOnce(job, begin, begin + count);
    if (count > most_rows_) continue;  // The run has shown that rows must run alone.
    if (!results.ok() && !CouldBeFaultOfRow(results.status())) return results.status();
    if (results.ok() || count == 1) {
      TF_RETURN_IF_ERROR(job.receive(count, results));
      are_sound &= results.ok();
    } else {
      const int64_t half = count - count / 2;
      TF_ASSIGN_OR_RETURN(const bool is_first_sound, RunRange(job, begin, begin + half));
      TF_ASSIGN_OR_RETURN(const bool is_second_sound, RunRange(job, begin + half, begin + count));
      // Then it was the size, as for want of memory.
      if (is_first_sound && is_second_sound) most_rows_ = std::min(most_rows_, half);
      are_sound &= is_first_sound && is_second_sound;
    }
    begin += count;
  }
  return are_sound;
}

StatusOr<std::vector<Tensor>> BatchRunner::RunOnce(const Job& job, int64_t begin, int64_t end) {
  std::vector<Tensor> feeds;
  for (size_t i = 0; i < input_has_batch_.size(); ++i) {
    const Tensor& rows = job.feeds[i];
    TF_ASSIGN_OR_RETURN(feeds.emplace_back(), input_has_batch_[i]
                                                  ? FilledUp(rows.Slice(begin, end), fixed_rows_)
                                                  : rows.SubSlice(begin));
  }
  feeds.insert(feeds.end(), fixed_.begin(), fixed_.end());
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR(callable_->Run(feeds, &results, job.options));

  const int64_t rows = std::max(end - begin, fixed_rows_);
  for (size_t i = 0; i < results.size(); ++i) {
    if (output_has_batch_[i] && (results[i].dims() == 0 || results[i].dim_size(0) != rows)) {
      output_has_batch_[i] = false;
      TF_RETURN_IF_ERROR(RunAlone(StrCat("the output '", outputs_[i].name, "' has no batch axis")));
    }
    if (output_has_batch_[i]) continue;
    TF_ASSIGN_OR_RETURN(results[i], StackRows({results[i]}));
  }
  return results;
}

}  // namespace graphrun
