#include "runtime/io/csv.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/io/escape.h"
#include "runtime/io/number.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun {
namespace {

struct Row {
  int64_t line = 0;
  std::string_view text;
};

std::string_view Trim(std::string_view text, std::string_view junk) {
  text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
  return text.substr(0, text.find_last_not_of(junk) + 1);
}

std::vector<Row> FilledRows(std::string_view text) {
  std::vector<Row> rows;
  for (int64_t line = 1; !text.empty(); ++line) {
    const std::string_view row = text.substr(0, text.find_first_of("\r\n"));
    const std::string_view filling = Trim(row, " \t,;");
    // "#N/A" and its like are a spreadsheet's errors, and their rows must not vanish.
    const bool is_comment = filling == "#" || filling.starts_with("# ");
    if (!filling.empty() && !is_comment) rows.push_back({line, row});
    text.remove_prefix(row.size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return rows;
}

std::vector<std::string_view> Cells(std::string_view row, char separator) {
  std::vector<std::string_view> cells;
  size_t start = 0;
  bool is_quoted = false;
  for (size_t i = 0; i <= row.size(); ++i) {
    if (i < row.size() && row[i] == '"') is_quoted = !is_quoted;
    if (i < row.size() && (is_quoted || row[i] != separator)) continue;
    if (separator != ' ' || i > start) cells.push_back(Trim(row.substr(start, i - start), " \t\""));
    start = i + 1;
  }
  return cells;
}

std::optional<Number> ParseCell(std::string_view cell, char separator) {
  if (cell == "TRUE" || cell == "FALSE") return cell == "TRUE" ? 1 : 0;
  std::string text(cell);
  if (separator == ';') std::ranges::replace(text, ',', '.');
  return ParseNumberLiteral(text);
}

bool HoldsANumber(const std::vector<std::string_view>& cells) {
  return std::ranges::any_of(cells, [](auto cell) { return ParseCell(cell, ';').has_value(); });
}

// Takes off the line by which Excel is told the separator, if there is one.
char TakeSeparator(std::vector<Row>* rows) {
  const std::string_view first = Trim(rows->front().text, "\"");
  if (first.size() == 5 && first.starts_with("sep=") && rows->size() > 1) {
    rows->erase(rows->begin());
    return first.back();
  }
  for (const char candidate : {'\t', ';', ','}) {
    if (Cells(rows->front().text, candidate).size() > 1) return candidate;
  }
  // The header of a single column may well have spaces.
  return Cells(rows->back().text, ' ').size() > 1 ? ' ' : ',';
}

// What pandas writes above columns that have no names.
bool CountsFromZero(const std::vector<std::string_view>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != StrCat(i)) return false;
  }
  return cells.size() > 1;
}

std::string FaultOfCell(std::string_view cell, char separator, DataType dtype) {
  if (cell.empty()) return "the cell is empty";
  const std::string shown = Quoted(cell.substr(0, 40));
  if (ParseCell(cell, separator)) return StrCat(shown, " does not fit ", DataTypePythonName(dtype));
  std::string without_commas(cell);
  if (std::erase(without_commas, ',') == 0 || !ParseNumberLiteral(without_commas)) {
    return StrCat(shown, " is not a number");
  }
  return StrCat(shown,
                " is ambiguous: its comma could mark decimals or thousands; write it plainly");
}

// `first` is the row that sets the number of columns.
StatusOr<Tensor> ParseRows(const std::vector<Row>& rows, const Row& first, char separator,
                           DataType dtype) {
  const bool has_empty_last_column = std::ranges::all_of(
      rows, [separator](const Row& row) { return Cells(row.text, separator).back().empty(); });
  const auto cells_of = [&](const Row& row) {
    std::vector<std::string_view> cells = Cells(row.text, separator);
    if (has_empty_last_column && cells.size() > 1 && cells.back().empty()) cells.pop_back();
    return cells;
  };
  const int64_t columns = std::ssize(cells_of(first));
  TF_ASSIGN_OR_RETURN(Tensor matrix, Tensor::Allocate(dtype, {std::ssize(rows), columns}));
  int64_t index = 0;
  for (const Row& row : rows) {
    const std::vector<std::string_view> cells = cells_of(row);
    if (std::ssize(cells) != columns) {
      return errors::InvalidArgument("line ", row.line, " has ", cells.size(),
                                     " columns, but line ", first.line, " has ", columns);
    }
    for (int64_t column = 0; column < columns; ++column) {
      const std::optional<Number> number = ParseCell(cells[column], separator);
      if (number && SetNumber(matrix, index++, *number)) continue;
      const bool may_be_header = !number && row.line == first.line && rows.size() > 1;
      return errors::InvalidArgument(
          "line ", row.line, ", column ", column + 1, ": ",
          FaultOfCell(cells[column], separator, dtype),
          may_be_header ? "; the line also has numbers, so if it is a header, delete it" : "");
    }
  }
  return matrix;
}

}  // namespace

StatusOr<Tensor> ParseCsv(std::string_view text, DataType dtype, const WarningHandler& note) {
  if (!HoldsNumbers(dtype)) return errors::InvalidArgument("a CSV file cannot give ", dtype);
  std::vector<Row> rows = FilledRows(text);
  if (rows.empty()) return errors::InvalidArgument("it has no rows");
  const char separator = TakeSeparator(&rows);

  const Row first = rows.front();
  const std::vector<std::string_view> first_cells = Cells(first.text, separator);
  if (!HoldsANumber(first_cells)) {
    rows.erase(rows.begin());
    if (rows.empty()) return errors::InvalidArgument("it has no row of numbers");
    if (note) note(StrCat("took line ", first.line, " of the CSV file as its header"));
  } else if (note && rows.size() > 1 && CountsFromZero(first_cells)) {
    note(StrCat("took line ", first.line, " of the CSV file as data; if it is a header that ",
                "numbers the columns, delete it"));
  }
  return ParseRows(rows, first, separator, dtype);
}

}  // namespace graphrun
