// Finds the columns of a file by the names that a model or a user has for them.
#ifndef GRAPHRUN_RUNTIME_SCORING_COLUMN_FINDER_H_
#define GRAPHRUN_RUNTIME_SCORING_COLUMN_FINDER_H_

#include <string>
#include <vector>

#include "runtime/io/rows/row_reader.h"

namespace graphrun {

// It knows the columns that the reader had when it was made. Columns are told by their indices.
class ColumnFinder {
 public:
  // `claimed` are the names of the model's inputs and features.
  ColumnFinder(const RowReader& reader, std::vector<std::string> claimed);

  // The column with this folded name, or -1. Several are an error, unless just one is spelled the
  // same and either the user typed the name or the model claims the others.
  StatusOr<int> Named(const std::string& name, bool is_typed_by_user) const;

  // Those such as x_0, x_1 and so on, by their numbers, which count from 0 or 1. Otherwise none.
  std::vector<int> Numbered(const std::string& stem) const;

  // The first with this role, or -1.
  int WithRole(TableColumn::Role role) const;

  // The ordinary ones, in order, without those in `taken`.
  std::vector<int> Others(const std::vector<int>& taken) const;

  // "'a', 'b' and 'c'", with the middle of a long list left out.
  std::string Listing(const std::vector<int>& columns) const;

  // "the columns are 'a' and 'b'"
  std::string DescribeAll() const;

 private:
  bool IsClaimed(int column) const;

  const RowReader& reader_;
  std::vector<std::string> claimed_;
  std::vector<std::string> folded_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_COLUMN_FINDER_H_
