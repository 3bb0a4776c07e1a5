#include "runtime/io/csv_table.h"

#include <algorithm>
#include <optional>

namespace graphrun {
namespace {

std::string_view FirstLineOf(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

// Leaves `text` empty, or at the line break that ends the row. A run of spaces separates once.
StatusOr<std::vector<CsvField>> TakeCells(std::string_view* text, char separator) {
  std::vector<CsvField> cells;
  while (true) {
    TF_ASSIGN_OR_RETURN(const CsvField cell,
                        TakeCsvField(text, {.separator = separator, .allows_padding = true}));
    if (separator != ' ' || cell.is_quoted || !cell.raw.empty()) cells.push_back(cell);
    if (!text->starts_with(separator)) return cells;
    text->remove_prefix(1);
  }
}

// 0 where the quotes show that this is not the separator.
size_t CountCells(std::string_view row, char separator) {
  const StatusOr<std::vector<CsvField>> cells = TakeCells(&row, separator);
  const auto is_cut_quote = [](const CsvField& cell) {
    return !cell.is_quoted && std::ranges::count(cell.raw, '"') % 2 != 0;
  };
  return cells.ok() && std::ranges::none_of(*cells, is_cut_quote) ? cells->size() : 0;
}

// Walks over the lines of a file, and counts them.
class CsvCursor {
 public:
  CsvCursor(std::string_view text, bool holds_numbers)
      : rest_(text), holds_numbers_(holds_numbers) {}

  std::string_view rest() const { return rest_; }

  // False if no row is left.
  bool SkipBlankRows(char separator) {
    const std::string blanks =
        holds_numbers_ ? std::string{' ', '\t', ',', ';', separator} : std::string{' ', separator};
    while (!rest_.empty()) {
      const std::string_view line = FirstLineOf(rest_);
      const size_t start = line.find_first_not_of(blanks);
      if (start != std::string_view::npos) {
        // "#N/A" and its like are a spreadsheet's errors, and their rows must not vanish.
        const std::string_view filling =
            line.substr(start, line.find_last_not_of(blanks) + 1 - start);
        if (!holds_numbers_ || (filling != "#" && !filling.starts_with("# "))) return true;
      }
      Pass(line);
    }
    return false;
  }

  // Takes off the line by which Excel is told the separator, if it comes next.
  std::optional<char> TakeSeparatorLine() {
    const std::string_view line = FirstLineOf(rest_);
    const bool is_quoted = line.size() > 2 && line.starts_with('"') && line.ends_with('"');
    const std::string_view words = is_quoted ? line.substr(1, line.size() - 2) : line;
    if (words.size() != 5 || !words.starts_with("sep=")) return std::nullopt;
    Pass(line);
    return words.back();
  }

  StatusOr<CsvTable> ReadRest(char separator) const {
    CsvTable table{separator};
    for (CsvCursor cursor = *this; cursor.SkipBlankRows(separator);) {
      std::string_view after = cursor.rest_;
      const Status status = TakeCells(&after, separator).status();
      TF_RETURN_IF_ERROR(errors::WithContext(status, "line ", cursor.line_));
      table.rows.push_back({cursor.line_, {cursor.rest_.begin(), after.begin()}});
      cursor.Pass(table.rows.back().text);
    }
    if (table.rows.empty()) return errors::InvalidArgument("it has no rows");
    return table;
  }

  CsvTable ReadSome(char separator, size_t count) {
    CsvTable table{separator};
    for (size_t i = 0; i < count && SkipBlankRows(separator); ++i) {
      std::string_view after = rest_;
      const bool is_sound = TakeCells(&after, separator).ok();
      if (is_sound) table.rows.push_back({line_, {rest_.begin(), after.begin()}});
      Pass(is_sound ? table.rows.back().text : FirstLineOf(rest_));
    }
    return table;
  }

 private:
  // Moves past `row`, which comes next, and its line break.
  void Pass(std::string_view row) {
    line_ += 1 + std::ranges::count(row, '\n');
    rest_.remove_prefix(row.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  }

  std::string_view rest_;
  bool holds_numbers_;
  int64_t line_ = 1;
};

bool HasEvenColumns(const StatusOr<CsvTable>& table) {
  if (!table.ok() || table->rows.size() < 2) return false;
  const size_t columns = table->Cells(table->rows.front()).size();
  return columns > 1 && std::ranges::all_of(table->rows, [&](const CsvTable::Row& row) {
           return table->Cells(row).size() == columns;
         });
}

}  // namespace

StatusOr<CsvTable> CsvTable::OfNumbers(std::string_view text) {
  CsvCursor cursor(text, /*holds_numbers=*/true);
  cursor.SkipBlankRows(',');
  if (const std::optional<char> named = cursor.TakeSeparatorLine()) return cursor.ReadRest(*named);
  for (const char candidate : {'\t', ';', ','}) {
    if (CountCells(cursor.rest(), candidate) > 1) return cursor.ReadRest(candidate);
  }
  // The header of a single column may well have spaces.
  StatusOr<CsvTable> spaced = cursor.ReadRest(' ');
  if (spaced.ok() && spaced->Cells(spaced->rows.back()).size() > 1) return spaced;
  return cursor.ReadRest(',');
}

StatusOr<CsvTable> CsvTable::OfStrings(std::string_view text, char usual) {
  CsvCursor cursor(text, /*holds_numbers=*/false);
  cursor.SkipBlankRows(usual);
  if (const std::optional<char> named = cursor.TakeSeparatorLine()) return cursor.ReadRest(*named);
  StatusOr<CsvTable> table = cursor.ReadRest(usual);
  if (usual == '\t' || HasEvenColumns(table)) return table;
  for (const char candidate : {'\t', ';'}) {
    StatusOr<CsvTable> other = cursor.ReadRest(candidate);
    if (HasEvenColumns(other)) return other;
  }
  return table;
}

CsvTable CsvTable::Head(std::string_view text, char separator, bool holds_numbers, size_t count) {
  CsvCursor cursor(text, holds_numbers);
  cursor.SkipBlankRows(separator);
  cursor.TakeSeparatorLine();
  return cursor.ReadSome(separator, count);
}

std::optional<char> CsvTable::NamedSeparator(std::string_view text) {
  CsvCursor cursor(text, /*holds_numbers=*/false);
  cursor.SkipBlankRows(',');
  return cursor.TakeSeparatorLine();
}

std::vector<CsvField> CsvTable::Cells(const Row& row) const {
  std::string_view text = row.text;
  return TakeCells(&text, separator).value();
}

}  // namespace graphrun
