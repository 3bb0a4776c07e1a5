#include "runtime/io/records/csv_records.h"

#include <algorithm>

#include "runtime/core/limit_errors.h"

namespace graphrun {
namespace {

// Follows the quotes through a record, byte by byte.
class RecordEndFinder {
 public:
  explicit RecordEndFinder(const CsvDialect& dialect) : dialect_(dialect) {}

  bool IsEnd(char c) {
    const bool is_quote = dialect_.has_quotes && c == '"';
    if (place_ == Place::kQuoted) {
      if (is_quote) place_ = Place::kAfterQuote;
    } else if (c == '\n' || c == '\r') {
      return true;
    } else if (is_quote && place_ == Place::kFieldStart) {
      place_ = Place::kQuoted;
    } else if (c == dialect_.separator) {
      place_ = Place::kFieldStart;
    } else {
      place_ = place_ == Place::kAfterQuote ? Place::kQuoted : Place::kUnquoted;
    }
    return false;
  }

 private:
  enum class Place { kFieldStart, kUnquoted, kQuoted, kAfterQuote };

  const CsvDialect& dialect_;
  Place place_ = Place::kFieldStart;
};

// Without its line break. Nothing at the end of the file.
StatusOr<std::optional<std::string_view>> TakeRecordText(ByteStream* file,
                                                         const CsvDialect& dialect) {
  RecordEndFinder finder(dialect);
  std::string_view bytes;
  size_t length = 0;
  while (length == bytes.size()) {
    TF_ASSIGN_OR_RETURN(bytes, file->Peek(length + 1));
    if (length == bytes.size()) break;
    while (length < bytes.size() && !finder.IsEnd(bytes[length])) ++length;
  }
  if (bytes.empty()) return std::nullopt;
  if (bytes.substr(length) == "\r") {
    TF_ASSIGN_OR_RETURN(bytes, file->Peek(length + 2));
  }
  file->Consume(
      std::min(bytes.size(), length + (bytes.substr(length).starts_with("\r\n") ? 2 : 1)));
  return bytes.substr(0, length);
}

Status SplitRecord(std::string_view text, const CsvDialect& dialect,
                   std::vector<std::string>* fields) {
  const int64_t most_fields = GetLimit(Limit::kMemory) / (2 * int64_t{sizeof(std::string)});
  for (fields->clear(); std::ssize(*fields) < most_fields; text.remove_prefix(1)) {
    TF_ASSIGN_OR_RETURN(const CsvField field, TakeCsvField(&text, dialect));
    if (dialect.has_quotes && !field.is_quoted && field.raw.find('"') != std::string_view::npos) {
      return errors::InvalidArgument("the unquoted field '", field.raw, "' has a quote");
    }
    fields->push_back(field.Text());
    if (text.empty()) return OkStatus();
  }
  return LimitExceeded(Limit::kMemory, "out of memory for its fields");
}

}  // namespace

StatusOr<bool> ReadCsvRecord(ByteStream* file, const CsvDialect& dialect,
                             std::vector<std::string>* fields) {
  const uint64_t start = file->position();
  TF_ASSIGN_OR_RETURN(const std::optional<std::string_view> text, TakeRecordText(file, dialect));
  if (!text) return false;
  TF_RETURN_IF_ERROR(
      errors::WithContext(SplitRecord(*text, dialect, fields), "the record at byte ", start));
  return true;
}

}  // namespace graphrun
