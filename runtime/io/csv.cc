#include "runtime/io/csv.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "runtime/io/escape.h"
#include "runtime/io/number.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/io/typed_number.h"

namespace graphrun {
namespace {

using Cells = std::vector<CsvField>;

constexpr size_t kMaxShownBytes = 40;

std::string Trimmed(const CsvField& cell) {
  return std::string(absl::StripAsciiWhitespace({cell.raw.data(), cell.raw.size()}));
}

std::optional<Number> ParseCell(const CsvField& cell, char separator) {
  std::string text = Trimmed(cell);
  if (text == "TRUE" || text == "FALSE") return text == "TRUE" ? 1 : 0;
  if (separator == ';') std::ranges::replace(text, ',', '.');
  return ParseNumberLiteral(text);
}

bool IsNumberOrGap(const CsvField& cell) {
  return ParseCell(cell, ';') || MarksMissingNumber(Trimmed(cell));
}

// What pandas writes above columns that have no names.
bool CountsFromZero(absl::Span<const CsvField> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].raw != StrCat(i)) return false;
  }
  return true;
}

bool CouldNameAColumn(const CsvField& cell) {
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return !cell.raw.empty() && !absl::ascii_isdigit(cell.raw[0]) &&
         std::ranges::all_of(cell.raw, fits);
}

// Whether this holds for the column in every row but the first.
bool HoldsBelow(const CsvTable& table, size_t column, bool (*holds)(const CsvField&)) {
  return std::all_of(table.rows.begin() + 1, table.rows.end(), [&](const CsvTable::Row& row) {
    const Cells cells = table.Cells(row);
    return column < cells.size() && holds(cells[column]);
  });
}

// pandas and R put the rows' labels into a first column without a name.
bool NamesNoFirstColumn(const Cells& first) {
  return first.size() > 1 && (first[0].raw.empty() || first[0].raw == "Unnamed: 0");
}

Status AmbiguousHeader(const CsvTable::Row& row, std::string_view kind) {
  return errors::InvalidArgument(
      "line ", row.line, ", ", Quoted(row.text.substr(0, kMaxShownBytes)),
      ", is ambiguous: it could be data, or ", kind,
      "; say which by putting header: or no-header: before the file's name");
}

StatusOr<bool> HasHeaderOverStrings(const CsvTable& table, const Cells& first,
                                    const CsvHints& hints) {
  const auto is_whole_number = [](const CsvField& cell) {
    return !cell.raw.empty() && std::ranges::all_of(cell.raw, absl::ascii_isdigit);
  };
  const auto names_input = [&hints](const CsvField& cell) {
    return !hints.name.empty() && absl::EqualsIgnoreCase(Trimmed(cell), hints.name);
  };
  if (table.rows.size() == 1) return false;
  if (NamesNoFirstColumn(first) && HoldsBelow(table, 0, is_whole_number)) return true;
  if (std::ranges::any_of(first, names_input)) return true;
  if (table.rows.size() == 2 || !std::ranges::all_of(first, CouldNameAColumn)) return false;
  for (size_t column = 0; column < first.size(); ++column) {
    if (HoldsBelow(table, column, [](const CsvField& cell) { return !CouldNameAColumn(cell); })) {
      return AmbiguousHeader(table.rows.front(), "a header, since it is unlike the other rows");
    }
  }
  return false;
}

std::string FaultOfCell(const CsvField& cell, char separator, DataType dtype) {
  std::string text = Trimmed(cell);
  if (text.empty()) return "the cell is empty";
  const std::string shown = Quoted(text.substr(0, kMaxShownBytes));
  if (ParseCell(cell, separator)) return StrCat(shown, " does not fit ", DataTypePythonName(dtype));
  if (std::erase(text, ',') == 0 || !ParseNumberLiteral(text)) {
    return StrCat(shown, " is not a number");
  }
  return StrCat(shown,
                " is ambiguous: its comma could mark decimals or thousands; write it plainly");
}

bool StoreCell(const CsvField& cell, char separator, Tensor& matrix, int64_t index) {
  if (matrix.dtype() == DT_STRING) {
    matrix.data<tstring>()[index] = cell.Text();
    return true;
  }
  const std::optional<Number> number = ParseCell(cell, separator);
  return number && SetNumber(matrix, index, *number);
}

// `first` is the row that sets the number of columns. Those before `start` are left out.
StatusOr<Tensor> ParseRows(const CsvTable& table, const CsvTable::Row& first, int64_t start,
                           DataType dtype) {
  const auto ends_empty = [](const Cells& cells) {
    return cells.size() > 1 && !cells.back().is_quoted && Trimmed(cells.back()).empty();
  };
  const auto row_ends_empty = [&](const CsvTable::Row& row) {
    return ends_empty(table.Cells(row));
  };
  // An empty string is a value, so a named column of them stays.
  const bool has_empty_last_column = std::ranges::all_of(table.rows, row_ends_empty) &&
                                     (dtype != DT_STRING || row_ends_empty(first));
  const auto cells_of = [&](const CsvTable::Row& row) {
    Cells cells = table.Cells(row);
    if (has_empty_last_column && ends_empty(cells)) cells.pop_back();
    return cells;
  };
  const int64_t columns = std::ssize(cells_of(first));
  TF_ASSIGN_OR_RETURN(Tensor matrix,
                      Tensor::Allocate(dtype, {std::ssize(table.rows), columns - start}));
  int64_t index = 0;
  for (const CsvTable::Row& row : table.rows) {
    const Cells cells = cells_of(row);
    if (std::ssize(cells) != columns) {
      return errors::InvalidArgument(
          "line ", row.line, " has ", cells.size(), " columns, but line ", first.line, " has ",
          columns, dtype == DT_STRING ? "; text that holds a separator needs quotes" : "",
          columns == 1 ? "; a title above the table must go" : "");
    }
    for (int64_t column = start; column < columns; ++column) {
      if (StoreCell(cells[column], table.separator, matrix, index++)) continue;
      const bool may_be_header =
          !IsNumberOrGap(cells[column]) && row.line == first.line && table.rows.size() > 1;
      return errors::InvalidArgument(
          "line ", row.line, ", column ", column + 1, ": ",
          FaultOfCell(cells[column], table.separator, dtype),
          may_be_header ? "; if it is a header, put header: before the file's name" : "");
    }
  }
  return matrix;
}

}  // namespace

StatusOr<bool> HasCsvHeader(const CsvTable& table, DataType dtype, const CsvHints& hints) {
  if (hints.header != CsvHeader::kUnknown) return hints.header == CsvHeader::kPresent;
  const Cells first = table.Cells(table.rows.front());
  if (dtype != DT_STRING && std::ranges::none_of(first, IsNumberOrGap)) {
    return std::ranges::any_of(first, [](const CsvField& cell) { return !cell.raw.empty(); });
  }
  if (NamesNoFirstColumn(first) && CountsFromZero(absl::MakeSpan(first).subspan(1))) return true;
  const int64_t size = std::ssize(table.rows) * std::ssize(first);
  if (size == hints.size) return false;
  if (table.rows.size() > 1 && CountsFromZero(first)) {
    if (size - std::ssize(first) == hints.size || std::ssize(table.rows) - 1 == hints.rows)
      return true;
    if (std::ssize(table.rows) == hints.rows) return false;
    return AmbiguousHeader(table.rows.front(), "the header in which pandas numbers the columns");
  }
  if (dtype != DT_STRING) return false;
  return HasHeaderOverStrings(table, first, hints);
}

StatusOr<Tensor> ParseCsv(std::string_view text, DataType dtype, const WarningHandler& note,
                          const CsvHints& hints) {
  const bool holds_strings = dtype == DT_STRING;
  if (!holds_strings && !HoldsNumbers(dtype)) {
    return errors::InvalidArgument("a CSV file cannot give ", dtype);
  }
  TF_ASSIGN_OR_RETURN(CsvTable table, holds_strings ? CsvTable::OfStrings(text, hints.separator)
                                                    : CsvTable::OfNumbers(text));
  TF_ASSIGN_OR_RETURN(const bool has_header, HasCsvHeader(table, dtype, hints));
  const CsvTable::Row first = table.rows.front();
  if (has_header) table.rows.erase(table.rows.begin());
  if (table.rows.empty()) {
    return errors::InvalidArgument("it has no row of ", holds_strings ? "data" : "numbers");
  }
  const bool has_index = has_header && NamesNoFirstColumn(table.Cells(first));
  if (note && has_index)
    note("left out the CSV file's first column, which has no name, as its index");
  if (note && hints.header == CsvHeader::kUnknown && (has_header || holds_strings)) {
    note(StrCat("took line ", first.line, " of the CSV file as ",
                has_header ? "its header" : "data; header: before the file's name would skip it"));
  }
  return ParseRows(table, first, has_index ? 1 : 0, dtype);
}

}  // namespace graphrun
