// Rows of JSON Lines, and the items of one JSON list.
#include <algorithm>

#include "runtime/io/json_tensor.h"
#include "runtime/io/records/record_formats.h"
#include "runtime/io/rows/formats.h"
#include "runtime/io/rows/json_cutter.h"
#include "runtime/io/rows/keyed_rows.h"

namespace graphrun {
namespace {

// Follows strings and brackets through an item of a list, byte by byte.
class ItemEndFinder {
 public:
  bool IsEnd(char c) {
    if (is_in_string_) {
      is_in_string_ = is_escaped_ || c != '"';
      is_escaped_ = !is_escaped_ && c == '\\';
      return false;
    }
    if (depth_ == 0 && (c == ',' || c == ']')) return true;
    is_in_string_ = c == '"';
    if (c == '[' || c == '{') ++depth_;
    if (c == ']' || c == '}') --depth_;
    return false;
  }

 private:
  int64_t depth_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

class JsonRows : public KeyedRows {
 public:
  JsonRows(RowSource source, bool is_one_list)
      : stream_(std::move(source.stream)), is_one_list_(is_one_list) {
    place_ = PlaceIn(source.name, is_one_list ? "item" : "line");
  }

  Status Start() {
    if (is_one_list_) {
      TF_ASSIGN_OR_RETURN(const std::string_view bytes, PeekAfterSpaces());
      if (!bytes.starts_with('[')) return errors::InvalidArgument("it is no JSON list");
      stream_.bytes->Consume(1);
    }
    TF_RETURN_IF_ERROR(LookAhead());
    if (columns_.size() == 1 && has_bare_values_) columns_[0].role = TableColumn::Role::kContents;
    return OkStatus();
  }

  double ShareRead() const override { return stream_.ShareRead(); }

 private:
  StatusOr<bool> ReadRecord(Record* record) override {
    do {
      TF_ASSIGN_OR_RETURN(
          const bool has_record,
          is_one_list_ ? ReadItem(&record->bytes) : ReadLine(stream_.bytes.get(), &record->bytes));
      if (!has_record) return false;
      record->number = ++count_;
    } while (WithoutSpaces(record->bytes).empty());
    return true;
  }

  StatusOr<bool> ReadItem(std::string* item) {
    TF_ASSIGN_OR_RETURN(std::string_view bytes, PeekAfterSpaces());
    if (has_list_ended_) {
      if (bytes.empty()) return false;
      return errors::InvalidArgument(
          "more follows its list; for a list on each line, name the "
          "file .jsonl");
    }
    ItemEndFinder finder;
    size_t length = 0;
    while (true) {
      while (length < bytes.size() && !finder.IsEnd(bytes[length])) ++length;
      if (length < bytes.size()) break;
      TF_ASSIGN_OR_RETURN(bytes, stream_.bytes->Peek(length + 1));
      if (length == bytes.size()) return errors::DataLoss("its list does not end");
    }
    item->assign(bytes.substr(0, length));
    // Only spaces can be these, and a value that is kept is to stay on one line.
    std::erase_if(*item, [](char c) { return c == '\n' || c == '\r'; });
    has_list_ended_ = bytes[length] == ']';
    stream_.bytes->Consume(length + 1);
    return true;
  }

  StatusOr<std::string_view> PeekAfterSpaces() {
    while (true) {
      TF_ASSIGN_OR_RETURN(const std::string_view bytes, stream_.bytes->Peek(1));
      const size_t spaces = std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size());
      if (spaces == 0) return bytes;
      stream_.bytes->Consume(spaces);
    }
  }

  Status Split(const std::string& bytes) override {
    TF_RETURN_IF_ERROR(CutJson(bytes, [this](std::string_view key, std::string_view value) {
      const StatusOr<std::string> name = ParseJsonString(key);
      TableCell* const cell = name.ok() ? CellFor(*name) : nullptr;
      if (cell != nullptr) cell->Set(TableCell::Kind::kJson, value);
    }));
    const std::string_view value = WithoutSpaces(bytes);
    if (value.starts_with('{')) return OkStatus();
    has_bare_values_ = true;
    if (TableCell* cell = CellFor("value")) cell->Set(TableCell::Kind::kJson, value);
    return OkStatus();
  }

  PlainStream stream_;
  bool is_one_list_;
  bool has_list_ended_ = false;
  bool has_bare_values_ = false;
  int64_t count_ = 0;
};

}  // namespace

OpenedRows OpenJsonRows(RowSource source, bool is_one_list) {
  auto reader = std::make_unique<JsonRows>(std::move(source), is_one_list);
  TF_RETURN_IF_ERROR(reader->Start());
  return reader;
}

}  // namespace graphrun
