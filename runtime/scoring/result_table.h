// Writes the rows of a job's result, as CSV or JSON Lines. docs/scoring.md has the columns.
#ifndef GRAPHRUN_RUNTIME_SCORING_RESULT_TABLE_H_
#define GRAPHRUN_RUNTIME_SCORING_RESULT_TABLE_H_

#include <string>
#include <vector>

#include "runtime/scoring/batch_runner.h"

namespace graphrun {

enum class ResultFormat { kJsonLines, kCsv, kTsv };

struct ResultOptions {
  ResultFormat format = ResultFormat::kJsonLines;
  bool has_error_column = false;
  bool allows_formulas = false;

  // Above 0, scores give way to this many likeliest classes.
  int64_t top = 0;
  std::vector<std::string> labels;  // As ReadLabels gives them.
};

// The text gathers until it is taken. Not thread-safe.
class ResultTable {
 public:
  // The shapes of `outputs` are those of one row. A CSV file's header is written at once.
  static StatusOr<ResultTable> Create(std::vector<std::string> kept,
                                      const std::vector<RowOutput>& outputs, ResultOptions options,
                                      WarningHandler note, WarningHandler warn);

  // From index `row` of each result. Fails, and writes nothing, if that does not fit the header.
  Status AddRow(absl::Span<const TableCell> kept, absl::Span<const Tensor> results, int64_t row);

  void AddBadRow(absl::Span<const TableCell> kept, std::string_view error);

  std::string TakeText() { return std::exchange(text_, {}); }

 private:
  struct Field {
    std::string name;
    bool is_ranked = false;
    int64_t columns = 0;  // In CSV, for values or classes. With 0, one cell holds it all as JSON.
    std::vector<std::string> labels;  // For each class, once they have been needed.
  };

  ResultTable() = default;

  bool is_json() const { return options_.format == ResultFormat::kJsonLines; }

  Field FieldFor(const RowOutput& output) const;
  std::vector<std::string> ColumnsOf(const Field& field) const;
  void NameColumns(std::vector<std::string> kept);

  void StartCell();
  void AddEmpty();
  void AddText(std::string_view text);
  void AddKept(absl::Span<const TableCell> kept);
  void AddValues(const Field& field, const Tensor& result, int64_t row);

  // `scores` are those of one row, with a first axis of size 1.
  void AddClasses(Field& field, const Tensor& scores);
  std::string ClassesAsJson(const Field& field, const Tensor& scores) const;

  void EndRow();

  ResultOptions options_;
  WarningHandler note_;
  WarningHandler warn_;
  std::vector<Field> fields_;
  std::vector<std::string> starts_;  // For each cell of a row, what comes before its value.
  size_t next_cell_ = 0;
  bool has_noted_formula_ = false;
  std::string text_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_RESULT_TABLE_H_
