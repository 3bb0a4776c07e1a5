// Makes the value of one input from the cells of a row.
#ifndef GRAPHRUN_RUNTIME_SCORING_ROW_FEED_H_
#define GRAPHRUN_RUNTIME_SCORING_ROW_FEED_H_

#include <utility>

#include "runtime/io/rows/row_reader.h"

namespace graphrun {

// Thread-safe.
class RowFeed {
 public:
  RowFeed(DataType dtype, PartialTensorShape shape) : dtype_(dtype), shape_(std::move(shape)) {}
  virtual ~RowFeed() = default;

  // Those of one row's value.
  DataType dtype() const { return dtype_; }
  const PartialTensorShape& shape() const { return shape_; }

  virtual StatusOr<Tensor> Value(const TableRow& row) const = 0;

  // Writes the value to an index of the first axis of `batch`. The shape must be fully known.
  virtual Status Store(const TableRow& row, Tensor& batch, int64_t index) const;

 private:
  DataType dtype_;
  PartialTensorShape shape_;
};

// The tensors, which are alike and at least one, along a new first axis.
StatusOr<Tensor> StackRows(absl::Span<const Tensor> rows);

// A shape without its first axis, and with an unknown one before it. An unknown rank stays that.
PartialTensorShape WithoutBatch(const PartialTensorShape& shape);
PartialTensorShape WithBatch(const PartialTensorShape& shape);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_ROW_FEED_H_
