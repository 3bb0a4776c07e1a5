// Cuts the tensors of an element along their first axis.
#ifndef GRAPHRUN_KERNELS_DATASET_ROWS_H_
#define GRAPHRUN_KERNELS_DATASET_ROWS_H_

#include "kernels/dataset/dataset.h"

namespace graphrun::datasets {

// The first size, which all of the tensors must have.
inline StatusOr<int64_t> CountRows(const Element& batch) {
  for (const Tensor& tensor : batch) {
    if (tensor.dims() == 0) return errors::InvalidArgument("a scalar has no rows");
    if (tensor.dim_size(0) == batch.front().dim_size(0)) continue;
    return errors::InvalidArgument("all components must have as many rows, found shapes ",
                                   batch.front().shape(), " and ", tensor.shape());
  }
  return batch.front().dim_size(0);
}

// The row shares the elements of `batch`.
inline void TakeRow(const Element& batch, int64_t index, Element* row) {
  row->clear();
  for (const Tensor& tensor : batch) row->push_back(tensor.SubSlice(index));
}

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_ROWS_H_
