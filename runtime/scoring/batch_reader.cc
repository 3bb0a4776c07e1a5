#include "runtime/scoring/batch_reader.h"

#include <algorithm>
#include <filesystem>

namespace graphrun {
namespace {

// A row's load is a rough measure of what it makes a model hold, in which one float of a feed
// counts as 1. A batch ends once it has this much.
constexpr int64_t kBatchLoad = 1 << 20;

// Beyond that a batch leaves the caches, and a run's own cost is long negligible.
constexpr int64_t kMostBatchRows = 1024;

// The more parameters, the more a model holds for each row, and the fewer rows keep it busy.
constexpr int64_t kParametersTimesRows = int64_t{1} << 31;

// Embeddings turn an identifier, or a word, into a vector.
constexpr int64_t kLoadOfIdentifier = 64;
constexpr int64_t kLoadOfByte = 8;
constexpr int64_t kLoadOfCell = 16;

int64_t LoadOfValues(DataType dtype, int64_t count) {
  const bool are_identifiers = dtype == DT_INT32 || dtype == DT_INT64;
  return std::min(count, kBatchLoad) * (are_identifiers ? kLoadOfIdentifier : 1);
}

int64_t LoadOfTensor(const Tensor& tensor) {
  if (tensor.dtype() != DT_STRING) return LoadOfValues(tensor.dtype(), tensor.NumElements());
  int64_t load = 0;
  for (const tstring& text : tensor.values<tstring>()) load += kLoadOfByte * std::ssize(text);
  return load;
}

// All zeros if one of them is a pipe.
std::vector<double> SharesBefore(const std::vector<InputPaths::Table>& tables) {
  std::vector<double> shares = {0};
  for (const InputPaths::Table& table : tables) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(table.path, error);
    if (error || table.path == "-") return std::vector<double>(tables.size() + 1);
    shares.push_back(shares.back() + static_cast<double>(size));
  }
  const double total = std::max(shares.back(), 1.0);
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace

int64_t FixedBatchSize(const std::vector<FedInput>& inputs) {
  for (const FedInput& fed : inputs) {
    const PartialTensorShape& shape = fed.input.shape;
    if (fed.has_batch_axis && shape.dims() > 0 && shape.dim_size(0) > 0) return shape.dim_size(0);
  }
  return 0;
}

BatchReader::BatchReader(InputPaths paths, ColumnBinder binder, FeedOptions options,
                         const Cancellation* cancellation)
    : paths_(std::move(paths)),
      binder_(std::move(binder)),
      options_(std::move(options)),
      cancellation_(cancellation),
      shares_(SharesBefore(paths_.tables)) {}

StatusOr<std::unique_ptr<BatchReader>> BatchReader::Open(InputPaths paths,
                                                         const std::vector<RowInput>& inputs,
                                                         FeedOptions options,
                                                         const Cancellation* cancellation) {
  TF_ASSIGN_OR_RETURN(ColumnBinder binder,
                      ColumnBinder::Create(inputs, options.columns, options.note));
  std::unique_ptr<BatchReader> reader(
      new BatchReader(std::move(paths), std::move(binder), std::move(options), cancellation));
  TF_RETURN_IF_ERROR(reader->OpenNextFile());
  reader->inputs_ = reader->binder_.fed();
  return reader;
}

Status BatchReader::OpenNextFile() {
  reader_.reset();
  is_file_done_ = false;
  if (!paths_.media.empty()) {
    reader_ = FileRows(std::exchange(paths_.media, {}));
    TF_ASSIGN_OR_RETURN(columns_, binder_.Bind(*reader_));
  }
  while (reader_ == nullptr && next_table_ < paths_.tables.size()) {
    const InputPaths::Table& table = paths_.tables[next_table_++];
    name_ = table.path == "-" ? "standard input" : StrCat("'", table.path, "'");
    TF_RETURN_IF_ERROR(errors::WithContext(OpenTable(table), name_));
  }
  return OkStatus();
}

Status BatchReader::OpenTable(const InputPaths::Table& table) {
  TF_ASSIGN_OR_RETURN(PlainStream stream, PlainStream::Open(table.path, cancellation_));
  TableHints hints = binder_.Hints();
  hints.header = table.header;
  const RowFormat format =
      options_.format == RowFormat::kUnknown ? RowFormatNamedBy(table.path) : options_.format;
  TF_ASSIGN_OR_RETURN(std::unique_ptr<RowReader> reader,
                      OpenRows({std::move(stream), name_, options_.note}, format, hints));
  if (reader->columns().empty()) return OkStatus();
  TF_ASSIGN_OR_RETURN(columns_, binder_.Bind(*reader));
  reader_ = std::move(reader);
  return OkStatus();
}

StatusOr<std::optional<FeedBatch>> BatchReader::Next() {
  while (ready_.empty() && end_.ok() && reader_ != nullptr) {
    end_ = is_file_done_ ? OpenNextFile() : ReadBatches();
  }
  if (ready_.empty()) {
    TF_RETURN_IF_ERROR(end_);
    return std::nullopt;
  }
  FeedBatch batch = std::move(ready_.front());
  ready_.pop_front();
  return batch;
}

Status BatchReader::ReadBatches() {
  const bool is_chosen = options_.batch_rows > 0;
  const int64_t unit = std::max<int64_t>(FixedBatchSize(inputs_), 1);
  const int64_t most = is_chosen ? options_.batch_rows
                                 : std::clamp(kParametersTimesRows / (options_.parameter_count + 1),
                                              int64_t{1}, kMostBatchRows);
  int64_t count = 0;
  int64_t load = 0;
  StatusOr<bool> has_row = true;
  while (count % unit != 0 || (count < most && (is_chosen || load < kBatchLoad))) {
    if (count == std::ssize(rows_)) rows_.emplace_back();
    has_row = reader_->Next(&rows_[count]);
    if (!has_row.value_or(false)) break;
    if (rows_read_++ % options_.shards == options_.shard) load += LoadOf(rows_[count++]);
  }
  is_file_done_ = !has_row.value_or(false);
  if (count > 0) {
    const bool is_costly = load / count > kBatchLoad / kMostBatchRows;
    TF_ASSIGN_OR_RETURN(std::vector<FeedBatch> batches,
                        MakeBatches(absl::MakeSpan(rows_).first(count), columns_, is_costly));
    for (FeedBatch& batch : batches) {
      batch.place = reader_->place();
      batch.share_read = ShareRead();
      ready_.push_back(std::move(batch));
    }
  }
  return errors::WithContext(has_row.status(), name_);
}

int64_t BatchReader::LoadOf(const TableRow& row) const {
  int64_t load = 0;
  bool has_file = false;
  for (const TableCell& cell : row.cells) {
    has_file |= cell.kind == TableCell::Kind::kFile;
    load +=
        kLoadOfCell + (cell.kind == TableCell::Kind::kTensor ? LoadOfTensor(cell.tensor)
                                                             : kLoadOfByte * std::ssize(cell.text));
  }
  const ImageFeedOptions& image = options_.columns.image_options;
  for (const auto& feed : columns_.feeds) {
    const int64_t size = feed->shape().num_elements();
    if (has_file && feed->dtype() == DT_STRING && &feed == &columns_.feeds.front()) {
      load += kBatchLoad / 8;  // The model decodes it.
    } else if (size >= 0) {
      load += LoadOfValues(feed->dtype(), size);
    } else if (has_file) {
      load +=
          image.height > 0
              ? LoadOfValues(DT_FLOAT, TensorShape({image.height, image.width, 3}).num_elements())
              : kBatchLoad / 2;
    }
  }
  return load;
}

double BatchReader::ShareRead() const {
  const double share = reader_->ShareRead();
  if (paths_.tables.empty()) return share;
  return shares_[next_table_ - 1] * (1 - share) + shares_[next_table_] * share;
}

}  // namespace graphrun
