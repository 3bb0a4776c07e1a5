#include "runtime/io/rows/keyed_rows.h"

#include "runtime/io/rows/cell_values.h"
#include "runtime/io/rows/column_names.h"

namespace graphrun {

Status KeyedRows::LookAhead() {
  constexpr size_t kMostRecords = 1000;
  constexpr size_t kMostBytes = 1 << 20;
  Status first_fault;
  for (size_t bytes = 0; ahead_.size() < kMostRecords && bytes < kMostBytes;) {
    Record record;
    after_ahead_ = ReadRecord(&record);
    if (!after_ahead_.value_or(false)) break;
    bytes += record.bytes.size();
    ahead_.push_back(std::move(record));
    first_fault.Update(errors::WithContext(Split(ahead_.back().bytes), "row ", ahead_.size()));
  }
  if (ahead_.empty()) {
    columns_.clear();
    return after_ahead_.status();
  }
  if (!columns_.empty()) return OkStatus();
  return first_fault.ok() ? errors::InvalidArgument("its first rows have no columns") : first_fault;
}

int KeyedRows::ExpectColumn(const std::string& name) {
  if (!after_ahead_.value_or(false)) return -1;
  const int column = FindColumn(name);
  return column >= 0 ? column : AddColumn(name);
}

StatusOr<bool> KeyedRows::Next(TableRow* row) {
  if (!ahead_.empty()) {
    record_ = std::move(ahead_.front());
    ahead_.pop_front();
  } else {
    if (after_ahead_.value_or(false)) after_ahead_ = ReadRecord(&record_);
    if (!after_ahead_.value_or(false)) return after_ahead_;
  }
  row_ = row;
  StartRow(record_.number, row);
  row->fault = Split(record_.bytes);
  return true;
}

TableCell* KeyedRows::CellFor(std::string_view key) {
  int column = FindColumn(key);
  if (is_looking_ahead()) {
    const bool is_another_spelling =
        column >= 0 && last_seen_[column] == ahead_.size() && columns_[column].name != key;
    if (column < 0 || is_another_spelling) column = AddColumn(key);
    last_seen_[column] = ahead_.size();
  }
  return column < 0 ? nullptr : CellFor(column);
}

TableCell* KeyedRows::CellFor(size_t column) {
  if (!is_looking_ahead()) return CellOf(column, row_);
  TableCell& sample = columns_[column].sample;
  return IsMissing(sample, DT_STRING) ? &sample : nullptr;
}

int KeyedRows::FindColumn(std::string_view key) const {
  const auto named = by_name_.find(absl::string_view(key.data(), key.size()));
  if (named != by_name_.end()) return named->second;
  const auto folded = by_folded_name_.find(FoldedName(key));
  return folded == by_folded_name_.end() ? -1 : folded->second;
}

int KeyedRows::AddColumn(std::string_view key) {
  const auto column = static_cast<int>(columns_.size());
  columns_.push_back({std::string(key)});
  last_seen_.resize(columns_.size());
  by_name_.try_emplace(std::string(key), column);
  by_folded_name_.try_emplace(FoldedName(key), column);
  return column;
}

}  // namespace graphrun
