#include "runtime/io/rows/row_reader.h"

namespace graphrun {

int RowReader::Select(int column) {
  positions_.resize(columns_.size(), -1);
  if (positions_[column] < 0) positions_[column] = selected_++;
  return positions_[column];
}

NumberStyle RowReader::NumberStyleOf(const std::vector<int>& columns) const {
  bool has_point = false;
  bool has_comma = false;
  for (const int column : columns) {
    has_point |= columns_[column].has_decimal_point;
    has_comma |= columns_[column].has_decimal_comma;
  }
  return {.comma_is_decimal = has_point == has_comma ? has_semicolons_ : has_comma,
          .point_may_group = has_comma && !has_point};
}

RowReader::Place RowReader::PlaceIn(std::string file, std::string unit) {
  return [file = std::move(file), unit = std::move(unit)](int64_t number) {
    return StrCat(file, ", ", unit, " ", number);
  };
}

void RowReader::StartRow(int64_t number, TableRow* row) const {
  row->number = number;
  row->fault = OkStatus();
  row->cells.resize(selected_);
  for (TableCell& cell : row->cells) cell.Set(TableCell::Kind::kAbsent, "");
}

}  // namespace graphrun
