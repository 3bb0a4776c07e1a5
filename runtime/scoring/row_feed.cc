#include "runtime/scoring/row_feed.h"

namespace graphrun {
namespace {

void CopyToRow(const Tensor& value, Tensor& batch, int64_t index) {
  if (value.NumElements() == 0) return;
  CopyElements(value.dtype(), value.data(),
               static_cast<char*>(batch.data()) + index * value.TotalBytes(), value.NumElements());
}

}  // namespace

Status RowFeed::Store(const TableRow& row, Tensor& batch, int64_t index) const {
  TF_ASSIGN_OR_RETURN(const Tensor value, Value(row));
  CopyToRow(value, batch, index);
  return OkStatus();
}

StatusOr<Tensor> StackRows(absl::Span<const Tensor> rows) {
  TensorShape shape = rows.front().shape();
  shape.InsertDim(0, std::ssize(rows));
  if (rows.size() == 1 && shape.IsValid()) return rows.front().Reshaped(shape);
  TF_ASSIGN_OR_RETURN(Tensor batch, Tensor::Allocate(rows.front().dtype(), shape));
  for (int64_t i = 0; i < std::ssize(rows); ++i) CopyToRow(rows[i], batch, i);
  return batch;
}

PartialTensorShape WithoutBatch(const PartialTensorShape& shape) {
  return shape.dims() <= 0 ? shape : PartialTensorShape(shape.dim_sizes().subspan(1));
}

PartialTensorShape WithBatch(const PartialTensorShape& shape) {
  if (shape.unknown_rank()) return shape;
  Dims sizes = {kUnknownDim};
  sizes.insert(sizes.end(), shape.dim_sizes().begin(), shape.dim_sizes().end());
  return PartialTensorShape(sizes);
}

}  // namespace graphrun
