// What the readers share of files in which each row names its own columns.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_KEYED_ROWS_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_KEYED_ROWS_H_

#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/io/rows/row_reader.h"

namespace graphrun {

// The columns are the keys of the first rows. Keys with the same folded name are one column, unless
// one row has them both.
class KeyedRows : public RowReader {
 public:
  // Finds the columns. Call it first. An error among those rows is left to Next.
  Status LookAhead();

  int ExpectColumn(const std::string& name) override;
  StatusOr<bool> Next(TableRow* row) override;

 protected:
  struct Record {
    std::string bytes;
    int64_t number = 0;
  };

  // False at the end.
  virtual StatusOr<bool> ReadRecord(Record* record) = 0;

  // Sets the cells that CellFor gives. Returns the row's fault.
  virtual Status Split(const std::string& bytes) = 0;

  // Null for a cell that nobody wants.
  TableCell* CellFor(std::string_view key);
  TableCell* CellFor(size_t column);

  bool is_looking_ahead() const { return row_ == nullptr; }

 private:
  int FindColumn(std::string_view key) const;
  int AddColumn(std::string_view key);

  absl::flat_hash_map<std::string, int> by_name_;
  absl::flat_hash_map<std::string, int> by_folded_name_;
  std::vector<size_t> last_seen_;  // For each column, by how many records were ahead then.

  std::deque<Record> ahead_;
  StatusOr<bool> after_ahead_ = true;  // What reading the record after those gave.
  Record record_;
  TableRow* row_ = nullptr;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_KEYED_ROWS_H_
