// Runs a model on batches of rows, and tells each row's results or its fault apart.
#ifndef GRAPHRUN_RUNTIME_SCORING_BATCH_RUNNER_H_
#define GRAPHRUN_RUNTIME_SCORING_BATCH_RUNNER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/scoring/column_binder.h"

namespace graphrun {

struct RowOutput {
  std::string name;    // That of its column.
  std::string tensor;  // Its name in the graph.
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;
};

// A batch is cut up, or filled up with its last row, to the size that the model takes. Rows run one
// at a time where an input or an output has no batch axis. A run that fails is repeated on halves,
// down to the row that is at fault.
class BatchRunner {
 public:
  // Hears of the next `count` rows: their results, each with a first axis that has at least that
  // many, or else the fault of one row. An error that it returns ends the run.
  using Receiver = absl::FunctionRef<Status(int64_t count, const StatusOr<std::vector<Tensor>>&)>;

  // `fed` are among the open `inputs`. The shapes of `outputs` are as the model declares them.
  static StatusOr<BatchRunner> Create(Session& session, const RowInputs& inputs,
                                      const std::vector<FedInput>& fed,
                                      std::vector<RowOutput> outputs, WarningHandler note);

  // With the shapes of one row's results.
  const std::vector<RowOutput>& outputs() const { return outputs_; }

  // `feeds` are those of a FeedBatch.
  Status Run(const std::vector<Tensor>& feeds, const RunOptions& options, Receiver receive);

 private:
  struct Job {
    const std::vector<Tensor>& feeds;
    const RunOptions& options;
    Receiver receive;
  };

  BatchRunner() = default;

  Status ChooseAxes(const std::vector<FedInput>& fed);
  Status RunAlone(const std::string& reason);

  // Returns whether every row was sound.
  StatusOr<bool> RunRange(const Job& job, int64_t begin, int64_t end);
  StatusOr<std::vector<Tensor>> RunOnce(const Job& job, int64_t begin, int64_t end);

  std::shared_ptr<Callable> callable_;
  std::vector<Tensor> fixed_;  // These come after the rows' feeds.
  std::vector<bool> input_has_batch_;
  std::vector<RowOutput> outputs_;
  std::vector<bool> output_has_batch_;
  int64_t fixed_rows_ = 0;  // 0 unless the model insists.
  int64_t most_rows_ = INT64_MAX;
  WarningHandler note_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_BATCH_RUNNER_H_
