#include "runtime/scoring/score.h"

#include <algorithm>

#include "runtime/io/rows/column_names.h"
#include "runtime/scoring/feed_stream.h"

namespace graphrun {
namespace {

// Goes through the rows of a batch in order, as the results of its sound ones come.
class BatchWriter {
 public:
  BatchWriter(const FeedBatch& batch, const ScoreJob& job, ResultTable& table, ScoreCounts& counts)
      : batch_(batch), job_(job), table_(table), counts_(counts) {}

  Status Receive(int64_t count, const StatusOr<std::vector<Tensor>>& results) {
    for (int64_t i = 0; i < count; ++i) {
      TF_RETURN_IF_ERROR(PassUnreadRows());
      TF_RETURN_IF_ERROR(EndRow(results.ok() ? table_.AddRow(KeptCells(), *results, i)
                                             : Status(results.status())));
    }
    return OkStatus();
  }

  // Those that come next, and gave no feeds.
  Status PassUnreadRows() {
    while (next_ < batch_.rows.size() && !batch_.rows[next_].fault.ok()) {
      TF_RETURN_IF_ERROR(EndRow(batch_.rows[next_].fault));
    }
    return OkStatus();
  }

 private:
  absl::Span<const TableCell> KeptCells() const {
    const size_t count = job_.feeds.columns.kept.size();
    return absl::MakeSpan(batch_.kept).subspan(next_ * count, count);
  }

  Status EndRow(const Status& status) {
    if (!status.ok()) {
      const Status fault = errors::WithContext(status, batch_.place(batch_.rows[next_].number));
      if (!job_.results.has_error_column) {
        return {fault.code(), StrCat(fault.message(),
                                     "\nWith --on-error continue, such a row gets "
                                     "its error in a column and the job goes on.")};
      }
      table_.AddBadRow(KeptCells(), fault.message());
      counts_.first_fault.Update(fault);
      ++counts_.bad_rows;
    }
    ++counts_.rows;
    ++next_;
    return OkStatus();
  }

  const FeedBatch& batch_;
  const ScoreJob& job_;
  ResultTable& table_;
  ScoreCounts& counts_;
  size_t next_ = 0;
};

Status ScoreBatch(const FeedBatch& batch, const ScoreJob& job, BatchRunner& runner,
                  ResultTable& table, ScoreCounts& counts) {
  if (job.run_options.cancellation != nullptr) {
    TF_RETURN_IF_ERROR(job.run_options.cancellation->Check());
  }
  BatchWriter writer(batch, job, table, counts);
  TF_RETURN_IF_ERROR(writer.PassUnreadRows());
  TF_RETURN_IF_ERROR(runner.Run(batch.feeds, job.run_options,
                                [&](int64_t count, const StatusOr<std::vector<Tensor>>& results) {
                                  return writer.Receive(count, results);
                                }));
  return writer.PassUnreadRows();
}

}  // namespace

RowOutput DescribeRowOutput(const GraphView& view, const Signature* signature, Output tensor,
                            std::string name) {
  RowOutput output = {std::move(name), tensor.name(), view.Dtype(tensor), view.Shape(tensor)};
  if (output.name == output.tensor && tensor.index == 0) output.name = tensor.node->name();
  if (signature == nullptr || WithoutBatch(output.shape).IsFullyDefined()) return output;
  const auto declared =
      std::ranges::find(signature->outputs, output.name, &Signature::Argument::key);
  if (declared != signature->outputs.end() && !declared->shape.unknown_rank()) {
    output.shape = declared->shape;
  }
  return output;
}

StatusOr<ScoreCounts> Score(Session& session, ScoreJob job) {
  std::vector<std::string>& kept = job.feeds.columns.kept;
  if (!job.paths.media.empty() && std::ranges::count(kept, "file", FoldedName) == 0) {
    kept.insert(kept.begin(), "file");
  }
  TF_ASSIGN_OR_RETURN(
      const std::unique_ptr<FeedStream> stream,
      FeedStream::Open(std::move(job.paths), job.inputs.open, job.feeds, session.threads()));
  TF_ASSIGN_OR_RETURN(BatchRunner runner, BatchRunner::Create(session, job.inputs, stream->inputs(),
                                                              job.outputs, job.feeds.note));
  TF_ASSIGN_OR_RETURN(ResultTable table, ResultTable::Create(kept, runner.outputs(), job.results,
                                                             job.feeds.note, job.warn));
  ScoreCounts counts;
  while (true) {
    TF_ASSIGN_OR_RETURN(const std::optional<FeedBatch> batch, stream->Next());
    if (batch) counts.share_read = batch->share_read;
    const Status status = batch ? ScoreBatch(*batch, job, runner, table, counts) : OkStatus();
    TF_RETURN_IF_ERROR(job.write(table.TakeText(), counts));
    TF_RETURN_IF_ERROR(status);
    if (!batch) return counts;
  }
}

}  // namespace graphrun
