// Reads a file of any kind as rows with named columns, one row at a time.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_ROW_READER_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_ROW_READER_H_

#include <functional>
#include <string>
#include <vector>

#include "runtime/core/tensor.h"
#include "runtime/io/typed_number.h"

namespace graphrun {

// A value as its file has it. cell_values.h gives it a dtype.
struct TableCell {
  enum class Kind {
    kAbsent,
    kTyped,   // `text` is what a table has, without its quotes: words, a number or a list.
    kString,  // `text` is a string, byte for byte.
    kJson,    // `text` is one JSON value, as it was spelled.
    kFile,    // `text` is the path of a picture or a recording.
    kTensor,
  };

  void Set(Kind new_kind, std::string_view new_text) {
    kind = new_kind;
    text = new_text;
  }
  void Set(Tensor values) {
    kind = Kind::kTensor;
    tensor = std::move(values);
  }

  Kind kind = Kind::kAbsent;
  std::string text;
  Tensor tensor;
};

struct TableColumn {
  enum class Role {
    kOrdinary,
    kContents,  // What the row is, such as the picture or the line of text.
    kAside,     // Something about the row, such as its number. It is only taken by name.
    kRecord,    // The serialised tf.train.Example whose features are the other columns.
  };

  std::string name;
  Role role = Role::kOrdinary;
  TableCell sample;  // One of its first cells, and not an empty one if there is another.

  // Whether its first cells have numbers in which that mark can only be the decimal one.
  bool has_decimal_point = false;
  bool has_decimal_comma = false;
};

struct TableRow {
  int64_t number = 0;            // For RowReader::place.
  Status fault;                  // The row is malformed. Its cells are what could be made out.
  std::vector<TableCell> cells;  // Those of the selected columns.
};

// Not thread-safe.
class RowReader {
 public:
  // Names a row by its number, as in "'a.csv', line 7". It outlives the reader.
  using Place = std::function<std::string(int64_t number)>;

  virtual ~RowReader() = default;

  // None for a file without anything in it.
  const std::vector<TableColumn>& columns() const { return columns_; }

  // False where they are only numbered from 1.
  bool has_names() const { return has_names_; }

  // What these columns show, which must hold numbers. Others may hold anything, such as "1,2".
  NumberStyle NumberStyleOf(const std::vector<int>& columns) const;

  const Place& place() const { return place_; }

  // Where each row names its own columns, one that the first rows lack may still come. Returns the
  // index that it gets, or -1 if it cannot come.
  virtual int ExpectColumn(const std::string& /*name*/) { return -1; }

  // Has Next give a column's cells, and returns their position in a row. Call it before Next.
  int Select(int column);

  // False at the end. After an error the rest cannot be read, unlike after a row with a fault.
  virtual StatusOr<bool> Next(TableRow* row) = 0;

  // From 0 to 1, and 0 where that is unknown.
  virtual double ShareRead() const = 0;

 protected:
  // Such as "'a.csv'" and "line".
  static Place PlaceIn(std::string file, std::string unit);

  // Leaves the row sound, and every cell absent.
  void StartRow(int64_t number, TableRow* row) const;

  // Null unless the column is selected.
  TableCell* CellOf(size_t column, TableRow* row) const {
    return IsSelected(column) ? &row->cells[positions_[column]] : nullptr;
  }
  bool IsSelected(size_t column) const {
    return column < positions_.size() && positions_[column] >= 0;
  }

  std::vector<TableColumn> columns_;
  bool has_names_ = true;
  bool has_semicolons_ = false;  // Between cells, as where the comma is the decimal mark.
  Place place_;

 private:
  std::vector<int> positions_;  // For each column; -1 unless it is selected.
  int selected_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_ROW_READER_H_
