#include "runtime/scoring/column_finder.h"

#include <algorithm>

#include "runtime/io/rows/column_names.h"

namespace graphrun {

ColumnFinder::ColumnFinder(const RowReader& reader, std::vector<std::string> claimed)
    : reader_(reader), claimed_(std::move(claimed)) {
  for (const TableColumn& column : reader.columns()) folded_.push_back(FoldedName(column.name));
}

bool ColumnFinder::IsClaimed(int column) const {
  return std::ranges::count(claimed_, reader_.columns()[column].name) > 0;
}

StatusOr<int> ColumnFinder::Named(const std::string& name, bool is_typed_by_user) const {
  const std::string folded = FoldedName(name);
  std::vector<int> found;
  for (int column = 0; column < std::ssize(folded_); ++column) {
    if (folded_[column] != folded || folded.empty()) continue;
    const bool is_exact = reader_.columns()[column].name == name;
    if (is_exact || is_typed_by_user || !IsClaimed(column)) found.push_back(column);
  }
  const auto is_exact = [&](int column) { return reader_.columns()[column].name == name; };
  if (is_typed_by_user && std::ranges::count_if(found, is_exact) == 1) {
    return *std::ranges::find_if(found, is_exact);
  }
  if (found.size() <= 1) return found.empty() ? -1 : found.front();
  return errors::InvalidArgument("'", name, "' is ambiguous: it could be the columns ",
                                 Listing(found), "; rename all but one");
}

std::vector<int> ColumnFinder::Numbered(const std::string& stem) const {
  const std::string folded = FoldedName(stem);
  std::vector<std::pair<int64_t, int>> numbered;
  for (int column = 0; column < std::ssize(folded_); ++column) {
    const std::optional<int64_t> number = NumberAfterStem(folded_[column], folded);
    if (number && !IsClaimed(column)) numbered.emplace_back(*number, column);
  }
  std::ranges::sort(numbered);
  const int64_t first = numbered.size() > 1 && numbered.front().first == 1 ? 1 : 0;
  std::vector<int> columns;
  for (const auto& [number, column] : numbered) {
    if (number != first + std::ssize(columns)) return {};
    columns.push_back(column);
  }
  return columns;
}

int ColumnFinder::WithRole(TableColumn::Role role) const {
  for (int column = 0; column < std::ssize(folded_); ++column) {
    if (reader_.columns()[column].role == role) return column;
  }
  return -1;
}

std::vector<int> ColumnFinder::Others(const std::vector<int>& taken) const {
  std::vector<int> others;
  for (int column = 0; column < std::ssize(folded_); ++column) {
    const bool is_ordinary = reader_.columns()[column].role == TableColumn::Role::kOrdinary;
    if (is_ordinary && std::ranges::count(taken, column) == 0) others.push_back(column);
  }
  return others;
}

std::string ColumnFinder::Listing(const std::vector<int>& columns) const {
  constexpr size_t kMostListed = 20;
  constexpr size_t kLongestName = 60;
  std::string text;
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool is_last = i + 1 == columns.size();
    if (i >= kMostListed && !is_last) {
      if (i == kMostListed) text += ", ...";
      continue;
    }
    StrAppend(&text, i == 0 ? "" : (is_last ? " and " : ", "), "'",
              reader_.columns()[columns[i]].name.substr(0, kLongestName), "'");
  }
  return text;
}

std::string ColumnFinder::DescribeAll() const {
  if (!reader_.has_names()) {
    return StrCat("the file has no header, so its columns are numbered from 1 to ", folded_.size());
  }
  std::vector<int> named;
  for (int column = 0; column < std::ssize(folded_); ++column) {
    if (!folded_[column].empty()) named.push_back(column);
  }
  if (named.empty()) return "the file has no columns with names";
  return StrCat(named.size() == 1 ? "the only column is " : "the columns are ", Listing(named));
}

}  // namespace graphrun
