// The datasets that read files, record by record, and the one that lists files.
#include "kernels/data/csv_field.h"
#include "kernels/dataset/dataset_op.h"
#include "ops/text/string_shapes.h"
#include "runtime/io/file_system.h"
#include "runtime/io/records/csv_records.h"
#include "runtime/io/records/record_formats.h"

namespace graphrun::datasets {
namespace {

// How the files of a dataset are read. Thread-safe.
class FileFormat {
 public:
  virtual ~FileFormat() = default;

  // Goes to the first record of the file with this number.
  virtual Status Begin(ByteStream* /*file*/, int64_t /*number*/) const { return OkStatus(); }

  // An INVALID_ARGUMENT spoils one record, and any other error the rest of the file.
  virtual StatusOr<bool> Read(ByteStream* file, BufferPool* buffers, Element* element) const = 0;
};

class FileIterator final : public Iterator {
 public:
  FileIterator(Tensor paths, Compression compression, std::shared_ptr<const FileFormat> format)
      : paths_(std::move(paths)), compression_(compression), format_(std::move(format)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      if (file_ == nullptr) {
        if (next_ == paths_.NumElements()) return false;
        TF_RETURN_IF_ERROR(Open(pull, next_++));
      }
      const StatusOr<bool> has_record = format_->Read(file_.get(), pull.run->buffers, element);
      if (has_record.value_or(false)) return true;
      if (!errors::IsInvalidArgument(has_record.status())) file_.reset();
      TF_RETURN_IF_ERROR(errors::WithContext(has_record.status(), "'", path(next_ - 1), "'"));
    }
  }

 private:
  const std::string& path(int64_t number) const { return paths_.data<tstring>()[number]; }

  Status Open(const Pull& pull, int64_t number) {
    TF_RETURN_IF_ERROR(pull.CheckCancellation());
    TF_RETURN_IF_ERROR(pull.files->CheckRead(path(number)));
    TF_ASSIGN_OR_RETURN(auto input, InputFile::Open(path(number)));
    auto file = std::make_unique<ByteStream>(std::move(input), compression_);
    TF_RETURN_IF_ERROR(
        errors::WithContext(format_->Begin(file.get(), number), "'", path(number), "'"));
    file_ = std::move(file);
    return OkStatus();
  }

  const Tensor paths_;
  const Compression compression_;
  const std::shared_ptr<const FileFormat> format_;
  int64_t next_ = 0;
  std::unique_ptr<ByteStream> file_;
};

StatusOr<Tensor> ScalarOrVector(const OpCall& call, std::string_view name) {
  TF_ASSIGN_OR_RETURN(const Element given, call.Tensors(name));
  if (given.front().dims() <= 1) return given.front();
  return errors::InvalidArgument(name, " must be a scalar or a vector, found shape ",
                                 given.front().shape());
}

StatusOr<Compression> CompressionOf(const OpCall& call) {
  if (!call.HasInput("compression_type")) return Compression::kNone;
  TF_ASSIGN_OR_RETURN(const std::string name, call.Text("compression_type"));
  return CompressionNamed(name);
}

// The records are scalars of these types.
StatusOr<DatasetPtr> OfFiles(const OpCall& call, std::shared_ptr<const FileFormat> format,
                             const DataTypeVector& types = {DT_STRING}) {
  TF_ASSIGN_OR_RETURN(Tensor paths, ScalarOrVector(call, "filenames"));
  TF_ASSIGN_OR_RETURN(const Compression compression, CompressionOf(call));
  TF_RETURN_IF_ERROR(call.Integer("buffer_size", kAutotune).status());
  const ElementSpec spec(types, std::vector<PartialTensorShape>(types.size(), TensorShape()));
  return call.Make<FileIterator>(spec, kUnknownCount, std::move(paths), compression,
                                 std::move(format));
}

// One whose records are strings.
class StringFormat : public FileFormat {
 public:
  StatusOr<bool> Read(ByteStream* file, BufferPool* buffers, Element* element) const final {
    element->resize(1);
    TF_RETURN_IF_ERROR(buffers->Allocate(DT_STRING, {}, &element->front()));
    return ReadString(file, element->front().data<tstring>());
  }

 private:
  virtual StatusOr<bool> ReadString(ByteStream* file, std::string* record) const = 0;
};

class LineFormat final : public StringFormat {
  StatusOr<bool> ReadString(ByteStream* file, std::string* record) const override {
    return ReadLine(file, record);
  }
};

StatusOr<DatasetPtr> TextLines(OpCall& call) {
  return OfFiles(call, std::make_shared<LineFormat>());
}

class TfRecordFormat final : public StringFormat {
 public:
  explicit TfRecordFormat(Dims offsets) : offsets_(std::move(offsets)) {}

  Status Begin(ByteStream* file, int64_t number) const override {
    return file->Skip(offsets_.empty() ? 0 : offsets_[number]);
  }

 private:
  StatusOr<bool> ReadString(ByteStream* file, std::string* record) const override {
    return ReadTfRecord(file, record);
  }

  const Dims offsets_;  // None, or one for each file.
};

StatusOr<DatasetPtr> TfRecords(OpCall& call) {
  const Dims offsets =
      call.HasInput("byte_offsets") ? IntegerValues(call.tensor("byte_offsets")) : Dims();
  const int64_t files = call.tensor("filenames").NumElements();
  if (!offsets.empty() && (std::ssize(offsets) != files || std::ranges::min(offsets) < 0)) {
    return errors::InvalidArgument("byte_offsets must have a position for each of ", files,
                                   " files, found ", StrJoin(offsets, ","));
  }
  return OfFiles(call, std::make_shared<TfRecordFormat>(offsets));
}

struct FixedLengthFormat final : StringFormat {
  Status Begin(ByteStream* file, int64_t /*number*/) const override {
    return SkipHeader(file, layout);
  }

  StatusOr<bool> ReadString(ByteStream* file, std::string* record) const override {
    return ReadFixedRecord(file, layout, record);
  }

  FixedLayout layout;
};

StatusOr<DatasetPtr> FixedLengthRecords(OpCall& call) {
  const auto format = std::make_shared<FixedLengthFormat>();
  TF_ASSIGN_OR_RETURN(format->layout.header_bytes, call.Integer("header_bytes", 0));
  TF_ASSIGN_OR_RETURN(format->layout.record_bytes, call.Integer("record_bytes", 1));
  TF_ASSIGN_OR_RETURN(format->layout.footer_bytes, call.Integer("footer_bytes", 0));
  return OfFiles(call, format);
}

struct CsvFormat final : FileFormat {
  Status Begin(ByteStream* file, int64_t /*number*/) const override {
    if (!has_header) return OkStatus();
    std::vector<std::string> names;
    TF_ASSIGN_OR_RETURN(const bool has_names, ReadCsvRecord(file, dialect, &names));
    return has_names ? OkStatus() : errors::InvalidArgument("the file has no header");
  }

  StatusOr<bool> Read(ByteStream* file, BufferPool* buffers, Element* element) const override {
    std::vector<std::string> fields;
    const uint64_t position = file->position();
    StatusOr<bool> has_record = ReadCsvRecord(file, dialect, &fields);
    if (!has_record.value_or(false)) return has_record;
    TF_RETURN_IF_ERROR(
        errors::WithContext(Decode(fields, buffers, element), "the record at byte ", position));
    return true;
  }

  Status Decode(const std::vector<std::string>& fields, BufferPool* buffers,
                Element* element) const {
    std::vector<const std::string*> chosen;
    for (int64_t column = 0; column < std::ssize(fields); ++column) {
      if (std::ranges::binary_search(columns, column) == selects) chosen.push_back(&fields[column]);
    }
    if (chosen.size() != defaults.size())
      return errors::InvalidArgument("expected ", defaults.size(), " fields, found ",
                                     chosen.size());
    element->resize(defaults.size());
    for (size_t i = 0; i < defaults.size(); ++i) {
      Tensor* const value = &(*element)[i];
      TF_RETURN_IF_ERROR(buffers->Allocate(defaults[i].dtype(), {}, value));
      TF_RETURN_IF_ERROR(errors::WithContext(
          StoreCsvField(*chosen[i], missing, defaults[i], value, 0), "field ", i));
    }
    return OkStatus();
  }

  CsvDialect dialect;
  bool has_header = false;
  std::string missing;
  Dims columns;  // Sorted. They are selected, or else left out.
  bool selects = false;
  Element defaults;
};

StatusOr<Dims> ColumnNumbers(const OpCall& call, std::string_view name) {
  if (!call.HasInput(name)) return Dims();
  Dims columns = IntegerValues(call.tensor(name));
  const bool increase = std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end();
  if (call.tensor(name).dims() == 1 && increase && (columns.empty() || columns[0] >= 0))
    return columns;
  return errors::InvalidArgument(name, " must be a vector of increasing column numbers, found ",
                                 StrJoin(columns, ","));
}

Status ChooseColumns(const OpCall& call, CsvFormat* format) {
  TF_ASSIGN_OR_RETURN(const Dims selected, ColumnNumbers(call, "select_cols"));
  TF_ASSIGN_OR_RETURN(const Dims excluded, ColumnNumbers(call, "exclude_cols"));
  format->selects = !selected.empty();
  format->columns = format->selects ? selected : excluded;
  if (!format->selects) return OkStatus();
  if (!excluded.empty())
    return errors::InvalidArgument("select_cols or exclude_cols must be empty");
  if (selected.size() == format->defaults.size()) return OkStatus();
  return errors::InvalidArgument("select_cols has ", selected.size(), " columns for ",
                                 format->defaults.size(), " defaults");
}

StatusOr<DatasetPtr> CsvRecords(OpCall& call) {
  const auto format = std::make_shared<CsvFormat>();
  TF_ASSIGN_OR_RETURN(const std::string delimiter, call.Text("field_delim"));
  if (delimiter.size() != 1)
    return errors::InvalidArgument("field_delim must be one byte, found '", delimiter, "'");
  format->dialect.separator = delimiter[0];
  TF_ASSIGN_OR_RETURN(format->dialect.has_quotes, call.Flag("use_quote_delim"));
  TF_ASSIGN_OR_RETURN(format->has_header, call.Flag("header"));
  TF_ASSIGN_OR_RETURN(format->missing, call.Text("na_value"));
  TF_ASSIGN_OR_RETURN(format->defaults, call.Tensors("record_defaults"));
  for (const Tensor& fallback : format->defaults)
    TF_RETURN_IF_ERROR(CheckCsvDefault(fallback.shape()));
  TF_RETURN_IF_ERROR(ChooseColumns(call, format.get()));
  return OfFiles(call, format, call.DeclaredSpec().types);
}

// The files, but not the folders, that match each pattern in turn.
class MatchingFilesIterator final : public Iterator {
 public:
  explicit MatchingFilesIterator(Tensor patterns) : patterns_(std::move(patterns)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (paths_.empty() && next_ < patterns_.NumElements()) {
      TF_RETURN_IF_ERROR(pull.CheckCancellation());
      TF_ASSIGN_OR_RETURN(paths_, MatchFiles(patterns_.data<tstring>()[next_++], *pull.files));
      std::erase_if(paths_, IsFolder);
      std::ranges::reverse(paths_);
    }
    const bool is_first = !std::exchange(has_answered_, true);
    if (paths_.empty() && is_first) return errors::NotFound("no file matches the patterns");
    if (paths_.empty()) return false;
    *element = {Tensor::Scalar<tstring>(paths_.back())};
    paths_.pop_back();
    return true;
  }

 private:
  const Tensor patterns_;
  int64_t next_ = 0;
  std::vector<std::string> paths_;  // The next one is last.
  bool has_answered_ = false;
};

StatusOr<DatasetPtr> MatchingFiles(OpCall& call) {
  TF_ASSIGN_OR_RETURN(Tensor patterns, ScalarOrVector(call, "patterns"));
  return call.Make<MatchingFilesIterator>({{DT_STRING}, {TensorShape()}}, kUnknownCount,
                                          std::move(patterns));
}

REGISTER_DATASET_OP(TextLines, "TextLineDataset");
REGISTER_DATASET_OP(TfRecords, "TFRecordDataset", "TFRecordDatasetV2");
REGISTER_DATASET_OP(FixedLengthRecords, "FixedLengthRecordDataset", "FixedLengthRecordDatasetV2");
REGISTER_DATASET_OP(CsvRecords, "CSVDataset", "CSVDatasetV2", "ExperimentalCSVDataset");
REGISTER_DATASET_OP(MatchingFiles, "MatchingFilesDataset", "ExperimentalMatchingFilesDataset");

}  // namespace
}  // namespace graphrun::datasets
