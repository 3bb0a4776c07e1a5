// The value of an input, or of a feature, that one or several columns hold.
#ifndef GRAPHRUN_RUNTIME_SCORING_COLUMN_FEED_H_
#define GRAPHRUN_RUNTIME_SCORING_COLUMN_FEED_H_

#include <atomic>
#include <string>
#include <vector>

#include "runtime/io/image/image_feed.h"
#include "runtime/scoring/row_feed.h"

namespace graphrun {

struct ColumnFeedSpec {
  struct Part {
    std::string column;  // For messages. Empty where the row is all one cell.
    int position = -1;   // Among a row's cells; -1 where the file lacks the column.
    TableCell fallback;  // For a cell that is missing. Absent if there is none.
  };

  std::string name;
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;    // Of one row's value.
  bool has_batch_axis = true;  // Whether the input has one before that.
  bool may_be_absent = false;  // Without cells or fallbacks, the value is a Tensor without one.

  std::vector<Part> parts;  // One that holds the whole value, or one for each element.
  NumberStyle number_style;
  ImageFeedOptions image_options;
  WarningHandler note;  // Thread-safe.
};

// Pictures and recordings are decoded for an input of numbers, be they files or strings.
class ColumnFeed final : public RowFeed {
 public:
  explicit ColumnFeed(ColumnFeedSpec spec)
      : RowFeed(spec.dtype, spec.shape), spec_(std::move(spec)) {}

  StatusOr<Tensor> Value(const TableRow& row) const override;
  Status Store(const TableRow& row, Tensor& batch, int64_t index) const override;

 private:
  using Part = ColumnFeedSpec::Part;

  // The row's cell, or else the fallback, or else null.
  const TableCell* CellFor(const Part& part, const TableRow& row) const;

  Status StoreParts(const TableRow& row, Tensor& tensor, int64_t start) const;
  StatusOr<Tensor> ValueOfCell(const TableCell& cell, bool is_fallback) const;
  StatusOr<Tensor> DecodeMedia(std::string_view bytes, bool is_recording) const;
  Status Missing(const Part& part) const;

  ColumnFeedSpec spec_;
  mutable std::atomic<bool> has_noted_image_ = false;
};

// Whether a cell like `sample` is one value of this shape. With `exactly`, the ranks must agree
// unless the shape is fully known.
bool CellFits(const TableCell& sample, DataType dtype, const PartialTensorShape& shape,
              NumberStyle style, bool exactly = false);

// Whether the first axis of an input of `shape` counts rows, given the `count` columns that feed
// it, of which the first has cells like `sample`.
bool HasBatchAxis(const PartialTensorShape& shape, DataType dtype, int64_t count,
                  const TableCell& sample, NumberStyle style);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_COLUMN_FEED_H_
