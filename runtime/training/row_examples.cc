#include "runtime/training/row_examples.h"

#include <algorithm>
#include <mutex>

#include "runtime/core/limits.h"
#include "runtime/core/parallel.h"
#include "runtime/io/file_system.h"
#include "runtime/scoring/feed_stream.h"

namespace graphrun {
namespace {

// The rows of one input, in the pieces in which they were read.
class GatheredRows {
 public:
  explicit GatheredRows(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  size_t bytes() const { return bytes_; }

  Status Add(const Tensor& rows, bool keeps_them) {
    TensorShape shape = rows.shape();
    shape.RemoveDim(0);
    if (shape_ && shape != *shape_) {
      return errors::InvalidArgument("'", name_, "' is ", shape, " here and ", *shape_,
                                     " before, but a batch needs one shape",
                                     shape.dims() > 1 ? "; for pictures, give --resize" : "");
    }
    shape_ = shape;
    bytes_ += rows.TotalBytes();
    if (rows.dtype() == DT_STRING) {
      for (const tstring& text : rows.values<tstring>()) bytes_ += text.size();
    }
    pieces_.push_back(rows);
    if (!keeps_them) pieces_.clear();
    return OkStatus();
  }

  StatusOr<Tensor> Join() && {
    int64_t count = 0;
    for (const Tensor& piece : pieces_) count += piece.dim_size(0);
    TensorShape shape = *shape_;
    shape.InsertDim(0, count);
    const DataType dtype = pieces_.front().dtype();
    TF_ASSIGN_OR_RETURN(Tensor all, Tensor::Allocate(dtype, shape));
    char* end = static_cast<char*>(all.data());
    for (Tensor& piece : pieces_) {
      CopyElements(dtype, piece.data(), end, piece.NumElements());
      end += piece.NumElements() * DataTypeSize(dtype);
      piece = Tensor();
    }
    return all;
  }

 private:
  std::string name_;
  std::optional<TensorShape> shape_;  // Of one row.
  std::vector<Tensor> pieces_;
  size_t bytes_ = 0;
};

// Joining them takes twice their size for a moment, and the training needs room too.
size_t RoomForMedia() {
  constexpr int64_t kMostBytes = int64_t{1} << 30;
  return std::min(kMostBytes, GetLimit(Limit::kMemory) / 8);
}

StatusOr<Tensor> DecodeFiles(const Tensor& files, const RowInput& input, const FeedOptions& options,
                             int threads) {
  InputPaths paths;
  paths.media.assign(files.values<tstring>().begin(), files.values<tstring>().end());
  const ScopedThreadCount scope(threads);
  TF_ASSIGN_OR_RETURN(const auto reader, BatchReader::Open(paths, {input}, options, nullptr));
  GatheredRows rows(input.name);
  while (true) {
    TF_ASSIGN_OR_RETURN(const std::optional<FeedBatch> batch, reader->Next());
    if (!batch) return std::move(rows).Join();
    TF_RETURN_IF_ERROR(batch->FirstFault());
    TF_RETURN_IF_ERROR(rows.Add(batch->feeds.front(), /*keeps_them=*/true));
  }
}

// The extra column of `options`, if there is one, holds the labels.
StatusOr<std::vector<TrainingInput>> ReadAllRows(const FineTuning& tuning, const InputPaths& paths,
                                                 const std::vector<RowInput>& open,
                                                 const FeedOptions& options) {
  TF_ASSIGN_OR_RETURN(const auto stream, FeedStream::Open(paths, open, options, tuning.threads()));
  const std::vector<FedInput>& fed = stream->inputs();
  std::vector<GatheredRows> columns;
  for (const FedInput& each : fed) columns.emplace_back(each.input.name);
  if (!options.columns.extras.empty()) columns.emplace_back(kLabelsKey);

  bool keeps_media = true;
  bool has_rows = false;
  while (true) {
    TF_ASSIGN_OR_RETURN(const std::optional<FeedBatch> batch, stream->Next());
    if (!batch) break;
    TF_RETURN_IF_ERROR(batch->FirstFault());
    has_rows = true;
    keeps_media = paths.media.empty() || fed.size() > 1 || columns[0].bytes() < RoomForMedia();
    for (size_t i = 0; i < columns.size(); ++i) {
      const Status status = columns[i].Add(batch->feeds[i], i > 0 || keeps_media);
      TF_RETURN_IF_ERROR(errors::WithContext(status, batch->place(batch->rows.front().number)));
    }
  }
  if (!has_rows) return errors::InvalidArgument("there are no rows to train on");

  std::vector<TrainingInput> inputs;
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool is_labels = i == fed.size();
    TrainingInput& input = inputs.emplace_back(TrainingInput{columns[i].name()});
    input.lacks_batch_axis = !is_labels && !fed[i].has_batch_axis;
    TF_ASSIGN_OR_RETURN(input.tensor,
                        tuning.trainable().graph->FindTensor(is_labels ? tuning.training().labels
                                                                       : fed[i].input.tensor));
    if (i > 0 || keeps_media) {
      TF_ASSIGN_OR_RETURN(input.values, std::move(columns[i]).Join());
      continue;
    }
    input.values = Tensor::FromValues<tstring>({std::ssize(paths.media)}, paths.media);
    input.decode = [wanted = fed[0].input, threads = tuning.threads(),
                    again =
                        FeedOptions{.columns = {.image_options = options.columns.image_options}}](
                       const Tensor& files) { return DecodeFiles(files, wanted, again, threads); };
  }
  return inputs;
}

bool IsOneForEachRow(const LabelSpec& spec) {
  return spec.shape.dims() <= 0 || WithoutBatch(spec.shape).num_elements() == 1;
}

// The ways in which the rows may hold their labels, the likeliest first.
std::vector<RowInput> LabelColumns(const LabelSpec& spec, const InputPaths& paths,
                                   const ColumnRules& rules, bool are_names) {
  const PartialTensorShape one = {kUnknownDim};
  if (!paths.media.empty()) return {{.name = "folder", .dtype = DT_STRING, .shape = one}};
  std::vector<std::string> names = {"label", kLabelsKey};
  const auto names_plural = [](const std::string& rule) { return rule.starts_with("labels="); };
  if (std::ranges::any_of(rules.sources, names_plural)) names = {kLabelsKey};

  const PartialTensorShape shape =
      spec.shape.dims() > 0 ? WithBatch(WithoutBatch(spec.shape)) : one;
  const bool may_be_text = spec.kind != LabelSpec::Kind::kValue;
  const bool has_pipe = std::ranges::any_of(
      paths.tables, [](const auto& table) { return table.path == "-" || !IsFile(table.path); });
  // A pipe can be read only once, and text may hold numbers too.
  const bool is_text = may_be_text && (are_names || (has_pipe && IsOneForEachRow(spec)));
  std::vector<RowInput> columns;
  for (const std::string& name : names) {
    if (is_text) columns.push_back({.name = name, .dtype = DT_STRING, .shape = one});
    columns.push_back({.name = name, .dtype = DT_DOUBLE, .shape = shape});
    if (may_be_text && !is_text)
      columns.push_back({.name = name, .dtype = DT_STRING, .shape = one});
  }
  if (has_pipe) columns.resize(1);
  return columns;
}

}  // namespace

StatusOr<std::vector<TrainingInput>> ReadRowExamples(const FineTuning& tuning,
                                                     const InputPaths& paths, FeedOptions options,
                                                     const std::vector<TrainingInput>& given,
                                                     bool labels_are_names) {
  TF_ASSIGN_OR_RETURN(const std::vector<RowInput> open, tuning.OpenInputs(given));
  const std::string& labels = tuning.training().labels;
  const auto is_labels = [&labels](const auto& input) {
    return input.tensor.node->name() == labels;
  };
  if (labels.empty() || std::ranges::any_of(given, is_labels)) {
    return ReadAllRows(tuning, paths, open, options);
  }

  // Only the attempt that succeeds has its say.
  std::mutex mutex;
  std::vector<std::string> notes;
  const WarningHandler note = std::exchange(options.note, [&](const std::string& message) {
    const std::lock_guard lock(mutex);
    notes.push_back(message);
  });
  Status problem;
  for (const RowInput& column :
       LabelColumns(tuning.training().label_spec, paths, options.columns, labels_are_names)) {
    options.columns.extras = {column};
    notes.clear();
    StatusOr<std::vector<TrainingInput>> inputs = ReadAllRows(tuning, paths, open, options);
    if (inputs.ok()) {
      if (note) std::ranges::for_each(notes, note);
      return inputs;
    }
    // A column that is there says more than one that is not, and a single label never fails as
    // text.
    const bool says_more =
        errors::IsNotFound(problem) ||
        (column.dtype == DT_STRING && IsOneForEachRow(tuning.training().label_spec));
    if (problem.ok() || (says_more && !errors::IsNotFound(inputs.status())))
      problem = inputs.status();
  }
  return problem;
}

}  // namespace graphrun
