#include "runtime/io/rows/table_layout.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "runtime/io/rows/column_names.h"

namespace graphrun {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kMostTitleRows = 20;

// Whole lines, and enough of them for a title, a header and some rows, unless those are very long.
StatusOr<std::string_view> PeekSample(ByteStream* stream) {
  constexpr size_t kMostBytes = 1 << 20;
  for (size_t size = 32 << 10;; size *= 2) {
    TF_ASSIGN_OR_RETURN(std::string_view bytes, stream->Peek(size));
    if (bytes.size() < size) return bytes;
    bytes = bytes.substr(0, size);  // A pipe is to give what a file does.
    const size_t end = bytes.find_last_of("\r\n");
    if (end == std::string_view::npos) continue;
    const auto breaks = static_cast<size_t>(std::ranges::count(bytes, bytes[end]));
    if (breaks > 2 * kMostTitleRows || size >= kMostBytes) return bytes.substr(0, end);
  }
}

bool IsFilled(const CsvField& cell) { return !WithoutSpaces(cell.raw).empty(); }

bool HoldsNumber(const CsvField& cell) {
  const std::string_view text = WithoutSpaces(cell.raw);
  return IsTypedNumber(text) || MarksMissingNumber(text);
}

// The first rows as one separator cuts them, and the one at which the table starts.
struct Reading {
  Reading(std::string_view sample, char separator, bool holds_numbers)
      : table(CsvTable::Head(sample, separator, holds_numbers, kSampleRows)) {
    for (const CsvTable::Row& row : table.rows) cells.push_back(table.Cells(row));
  }

  // How many rows from `first` on have `width` cells.
  size_t CountRows(size_t first, size_t width) const {
    return std::count_if(cells.begin() + static_cast<std::ptrdiff_t>(first), cells.end(),
                         [width](const auto& row) { return row.size() == width; });
  }

  int64_t CountFilled(size_t row) const { return std::ranges::count_if(cells[row], IsFilled); }

  // Whether the rows above this one are unlike it, as a title is unlike a header.
  bool StandsOut(size_t row) const {
    if (row == 0) return true;
    if (std::ranges::any_of(cells[row], HoldsNumber)) return false;
    const int64_t widest_title = CountFilled(row) == 1 && row <= 2 ? 1 : CountFilled(row) - 1;
    for (size_t above = 0; above < row; ++above) {
      if (CountFilled(above) > widest_title) return false;
    }
    return true;
  }

  size_t CommonestWidth() const {
    std::map<size_t, size_t> counts;
    for (const auto& row : cells) ++counts[row.size()];
    std::pair<size_t, size_t> best;
    for (const auto& [width, count] : counts) best = std::max(best, {count, width});
    return best.second;
  }

  CsvTable table;
  std::vector<std::vector<CsvField>> cells;
  size_t top = 0;
};

class WantedNames {
 public:
  explicit WantedNames(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      // A number is what a column is called in a table without a header.
      if (!name.empty() && !IsTypedNumber(name)) folded_.insert(FoldedName(name));
    }
  }

  size_t CountIn(const std::vector<CsvField>& row) const {
    absl::flat_hash_set<std::string> found;
    for (const CsvField& cell : row) {
      const std::string name = FoldedName(cell.raw);
      const std::string stem = name.substr(0, name.find_last_not_of("0123456789_.[]") + 1);
      if (folded_.contains(name)) {
        found.insert(name);
      } else if (row.size() > 1 && folded_.contains(stem) && NumberAfterStem(name, stem)) {
        found.insert(stem);
      }
    }
    return found.size();
  }

 private:
  absl::flat_hash_set<std::string> folded_;
};

// The header is the first row with the most names. Data may have a name too, by chance, and so may
// a title. So among rows with as many, a later one wins only over a title that is narrower.
std::optional<Reading> ReadByNames(std::string_view sample, std::string_view separators,
                                   const WantedNames& names) {
  std::optional<Reading> best;
  size_t most_names = 0;
  for (const char separator : separators) {
    Reading reading(sample, separator, /*holds_numbers=*/false);
    for (size_t i = 0; i < std::min(reading.cells.size(), kMostTitleRows + 1); ++i) {
      const std::vector<CsvField>& row = reading.cells[i];
      const size_t count = names.CountIn(row);
      if (count == 0 || count < most_names) continue;
      if (count == 1 && !reading.StandsOut(i)) continue;
      if (count == most_names) {
        const size_t below = reading.cells.size() - i - 1;
        const bool is_wider = reading.CountFilled(i) > best->CountFilled(best->top);
        if (!is_wider || 2 * reading.CountRows(i + 1, row.size()) <= below) continue;
      }
      reading.top = i;
      best = reading;
      most_names = count;
    }
  }
  return best;
}

// The separator is the first that gives most rows the same several cells. Text may hold any
// character, so there it must be all rows.
Reading ReadByWidths(std::string_view sample, std::string_view separators, bool takes_text) {
  for (const char separator : separators) {
    Reading reading(sample, separator, !takes_text);
    const size_t width = reading.CommonestWidth();
    const auto is_title = [&](const std::vector<CsvField>& row) {
      const bool is_short = row.size() < width || std::ranges::count_if(row, IsFilled) == 1;
      return is_short && std::ranges::none_of(row, HoldsNumber);
    };
    while (!takes_text && reading.top + 1 < reading.cells.size() &&
           is_title(reading.cells[reading.top])) {
      ++reading.top;
    }
    const size_t rows = reading.cells.size() - reading.top;
    const size_t even = reading.CountRows(reading.top, width);
    if (width > 1 && (takes_text ? even == rows && rows > 1 : 2 * even > rows)) return reading;
  }
  return {sample, separators.front() == ' ' ? ',' : separators.front(), !takes_text};
}

StatusOr<bool> HasUnnamedHeader(const Reading& reading, const TableHints& hints) {
  CsvTable table = reading.table;
  table.rows.erase(table.rows.begin(),
                   table.rows.begin() + static_cast<std::ptrdiff_t>(reading.top));
  return HasCsvHeader(table, hints.takes_text ? DT_STRING : DT_FLOAT, {.header = hints.header});
}

// A separator at the end of every row makes no column.
size_t WidthOf(const Reading& reading, bool has_header) {
  size_t width = 1;
  for (size_t i = reading.top; i < (has_header ? reading.top + 1 : reading.cells.size()); ++i) {
    const std::vector<CsvField>& row = reading.cells[i];
    for (size_t column = 0; column < row.size(); ++column) {
      if (IsFilled(row[column])) width = std::max(width, column + 1);
    }
  }
  return has_header ? width : std::min(width, reading.cells[reading.top].size());
}

void DescribeColumns(const Reading& reading, bool has_header, TableLayout& layout) {
  layout.columns.resize(WidthOf(reading, has_header));
  for (size_t column = 0; column < layout.columns.size(); ++column) {
    TableColumn& described = layout.columns[column];
    described.name = has_header ? WithoutSpaces(reading.cells[reading.top][column].Text())
                                : std::string_view(StrCat(column + 1));
    // pandas and R put the rows' labels into a first column without a name.
    if (described.name.empty() || described.name == "Unnamed: 0") {
      described.role = TableColumn::Role::kAside;
    }
    for (size_t i = reading.top + (has_header ? 1 : 0); i < reading.cells.size(); ++i) {
      if (column >= reading.cells[i].size() || !IsFilled(reading.cells[i][column])) continue;
      const CsvField& cell = reading.cells[i][column];
      if (described.sample.text.empty()) described.sample.Set(TableCell::Kind::kTyped, cell.Text());
      const char mark = DecimalMarkOf(WithoutSpaces(cell.raw));
      described.has_decimal_point |= mark == '.';
      described.has_decimal_comma |= mark == ',';
    }
  }
}

}  // namespace

StatusOr<TableLayout> FindTableLayout(ByteStream* stream, const TableHints& hints) {
  TF_ASSIGN_OR_RETURN(const std::string_view sample, PeekSample(stream));
  const std::optional<char> named = CsvTable::NamedSeparator(sample);
  const std::string usual = named ? std::string{*named} : std::string{hints.separator} + ",\t;|";

  std::optional<Reading> reading;
  if (hints.header != CsvHeader::kAbsent) {
    reading = ReadByNames(sample, usual, WantedNames(hints.names));
  }
  TableLayout layout{.was_named = reading.has_value()};
  if (!reading) {
    // Among numbers, a comma may be a decimal one, so it comes late.
    reading = ReadByWidths(sample, named || hints.takes_text ? usual : "\t;|, ", hints.takes_text);
    layout.has_comments = !hints.takes_text;
  }
  if (reading->cells.empty()) {
    if (sample.find('"') == std::string_view::npos) return layout;
    return errors::InvalidArgument(
        "its first rows have quotes that do not end, or are not doubled");
  }
  bool has_header = layout.was_named;
  if (!has_header) {
    TF_ASSIGN_OR_RETURN(has_header, HasUnnamedHeader(*reading, hints));
  }

  layout.separator = reading->table.separator;
  const CsvTable::Row& top = reading->table.rows[reading->top];
  if (has_header) layout.header = top.text;
  // Above data without a header, a row that is malformed is still a row.
  if (has_header || reading->top > 0 || named) {
    layout.top_line = top.line;
    layout.top_offset = top.text.data() - sample.data();
  }
  layout.title_lines = static_cast<int64_t>(reading->top);
  DescribeColumns(*reading, has_header, layout);
  return layout;
}

}  // namespace graphrun
