// Rows of CSV and TSV.
#include <algorithm>

#include "runtime/io/csv_reader.h"
#include "runtime/io/rows/formats.h"

namespace graphrun {
namespace {

// A quote that has not ended by then was a stray one.
constexpr size_t kLongestQuotedRow = 16 << 20;

class TableRows : public RowReader {
 public:
  TableRows(RowSource source, TableLayout layout)
      : stream_(std::move(source.stream)), layout_(std::move(layout)), line_(layout_.top_line) {
    columns_ = layout_.columns;
    has_names_ = !layout_.header.empty();
    has_no_separator_ = has_names_ && layout_.header.find(layout_.separator) == std::string::npos;
    has_semicolons_ = layout_.separator == ';';
    place_ = PlaceIn(source.name, "line");
    dialect_ = {.separator = layout_.separator, .allows_padding = true};
  }

  Status SkipTop() {
    stream_.bytes->Consume(layout_.top_offset);
    if (!has_names_) return OkStatus();
    return Cut().status();
  }

  StatusOr<bool> Next(TableRow* row) override {
    do {
      StartRow(line_, row);
      TF_ASSIGN_OR_RETURN(const bool has_row, Cut());
      if (!has_row) return false;
    } while (IsNoRow());

    if (has_no_separator_ && fields_.size() > 1 && !fields_[0].is_quoted) {
      fields_ = {CsvField{text_}};
    }
    row->fault = fault_;
    if (fault_.ok() && (fields_.size() < columns_.size() || CountFilled() > columns_.size())) {
      row->fault = UnevenRow();
    }
    for (size_t column = 0; column < std::min(fields_.size(), columns_.size()); ++column) {
      TableCell* const cell = CellOf(column, row);
      if (cell == nullptr) continue;
      cell->Set(TableCell::Kind::kTyped, fields_[column].raw);
      if (fields_[column].is_quoted) cell->text = fields_[column].Text();
    }
    return true;
  }

  double ShareRead() const override { return stream_.ShareRead(); }

 private:
  // Takes the next record off the stream, for `text_`, `fields_` and `fault_`.
  StatusOr<bool> Cut() {
    for (size_t wanted = 1;;) {
      TF_ASSIGN_OR_RETURN(const std::string_view bytes, stream_.bytes->Peek(wanted));
      if (bytes.empty()) return false;
      const bool is_all = bytes.size() < wanted;
      const bool is_quote_open = Split(bytes);
      std::string_view rest = bytes.substr(text_.size());
      // A "\n" may follow a "\r".
      const bool needs_more =
          rest.size() < 2 || (is_quote_open && bytes.size() < kLongestQuotedRow);
      if (needs_more && !is_all) {
        wanted = 2 * bytes.size();
        continue;
      }
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
      stream_.bytes->Consume(bytes.size() - rest.size());
      line_ += 1 + std::ranges::count(text_, '\n');
      return true;
    }
  }

  // Returns whether it ran into a quote that does not end within `bytes`. A malformed record ends
  // with its first line, so that a stray quote costs one row and does not swallow the next ones.
  bool Split(std::string_view bytes) {
    fields_.clear();
    fault_ = OkStatus();
    for (std::string_view rest = bytes;; rest.remove_prefix(1)) {
      const size_t before = rest.size();
      const StatusOr<CsvField> field = TakeCsvField(&rest, dialect_);
      if (!field.ok()) {
        fault_ = field.status();
        text_ = bytes.substr(0, bytes.find_first_of("\r\n"));
        return rest.size() == before;
      }
      // A run of spaces separates once.
      if (dialect_.separator != ' ' || field->is_quoted || !field->raw.empty()) {
        fields_.push_back(*field);
      }
      if (!rest.starts_with(dialect_.separator)) {
        text_ = bytes.substr(0, bytes.size() - rest.size());
        return false;
      }
    }
  }

  // The cells up to the last that is not empty.
  size_t CountFilled() const {
    size_t count = fields_.size();
    while (count > 0 && WithoutSpaces(fields_[count - 1].raw).empty()) --count;
    return count;
  }

  bool IsNoRow() const {
    if (layout_.has_comments && (text_ == "#" || text_.starts_with("# "))) return true;
    // Files that were joined have their header again.
    if (columns_.size() > 1 && text_ == layout_.header) return true;
    // pandas writes "" for an empty cell that is alone in its row.
    const bool is_lone_cell = columns_.size() == 1 && !fields_.empty() && fields_[0].is_quoted;
    return fault_.ok() && CountFilled() == 0 && !is_lone_cell;
  }

  Status UnevenRow() const {
    return errors::InvalidArgument(
        "it has ", fields_.size(), fields_.size() == 1 ? " cell" : " cells", ", but the ",
        has_names_ ? "header" : "first row", " has ", columns_.size(),
        fields_.size() > columns_.size() ? "; a cell that holds the separator needs quotes" : "");
  }

  PlainStream stream_;
  TableLayout layout_;
  CsvDialect dialect_;
  bool has_no_separator_;  // The header is one cell, so each row is.
  int64_t line_;

  // Of the record that was cut last. They point into the stream.
  std::string_view text_;
  std::vector<CsvField> fields_;
  Status fault_;
};

}  // namespace

OpenedRows OpenTableRows(RowSource source, TableLayout layout) {
  if (source.note && layout.title_lines > 0) {
    source.note(
        StrCat("took what is above line ", layout.top_line, " of ", source.name, " as a title"));
  }
  if (source.note && !layout.was_named && !layout.columns.empty()) {
    source.note(StrCat("took line ", layout.top_line, " of ", source.name, " as ",
                       layout.header.empty() ? "data; header: before the file's name would skip it"
                                             : "its header"));
  }
  auto reader = std::make_unique<TableRows>(std::move(source), std::move(layout));
  TF_RETURN_IF_ERROR(reader->SkipTop());
  return reader;
}

}  // namespace graphrun
