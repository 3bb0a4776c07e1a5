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
    if (!Trim(row, " \t,;").empty()) rows.push_back({line, row});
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
    cells.push_back(Trim(row.substr(start, i - start), " \t\""));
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

}  // namespace

StatusOr<Tensor> ParseCsv(std::string_view text, DataType dtype, const WarningHandler& note) {
  if (!HoldsNumbers(dtype)) return errors::InvalidArgument("a CSV file cannot give ", dtype);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return errors::InvalidArgument("the file is UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<Row> rows = FilledRows(text);
  if (rows.empty()) return errors::InvalidArgument("it has no rows");
  char separator = ',';
  for (const char candidate : {';', '\t'}) {
    if (Cells(rows[0].text, candidate).size() > 1) separator = candidate;
  }

  const std::vector<std::string_view> first = Cells(rows[0].text, separator);
  const Row model_row = rows[0];
  if (std::ranges::none_of(first,
                           [&](auto cell) { return ParseCell(cell, separator).has_value(); })) {
    rows.erase(rows.begin());
    if (rows.empty()) return errors::InvalidArgument("it has no row of numbers");
    if (note) note(StrCat("took line ", model_row.line, " of the CSV file as its header"));
  }

  TF_ASSIGN_OR_RETURN(Tensor matrix,
                      Tensor::Allocate(dtype, {std::ssize(rows), std::ssize(first)}));
  int64_t index = 0;
  for (const Row& row : rows) {
    const std::vector<std::string_view> cells = Cells(row.text, separator);
    if (cells.size() != first.size()) {
      return errors::InvalidArgument("line ", row.line, " has ", cells.size(),
                                     " columns, but line ", model_row.line, " has ", first.size());
    }
    for (size_t column = 0; column < cells.size(); ++column) {
      const std::optional<Number> number = ParseCell(cells[column], separator);
      if (number && SetNumber(matrix, index++, *number)) continue;
      const std::string shown = Quoted(cells[column].substr(0, 40));
      return errors::InvalidArgument(
          "line ", row.line, ", column ", column + 1, ": ",
          cells[column].empty() ? "the cell is empty"
          : number              ? StrCat(shown, " does not fit ", DataTypePythonName(dtype))
                                : StrCat(shown, " is not a number"));
    }
  }
  return matrix;
}

}  // namespace graphrun
