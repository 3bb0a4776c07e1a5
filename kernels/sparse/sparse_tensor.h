// A sparse tensor as kernels see it, and the ways to pick and order its entries.
#ifndef GRAPHRUN_KERNELS_SPARSE_SPARSE_TENSOR_H_
#define GRAPHRUN_KERNELS_SPARSE_SPARSE_TENSOR_H_

#include "ops/sparse/sparse_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The coordinates of some entries, one after another.
struct SparseIndices {
  // Those in the rows of an integer matrix.
  static SparseIndices Of(const Tensor& matrix) {
    return {matrix.dim_size(0), matrix.dim_size(1), IntegerValues(matrix)};
  }

  DimsView operator[](int64_t entry) const {
    return DimsView(coordinates).subspan(entry * rank, rank);
  }

  // Returns the new entry's coordinates, which may be changed until the next is added.
  absl::Span<int64_t> Add(DimsView index);

  // The entries in row-major order. Equal ones keep theirs.
  Dims SortedEntries() const;

  int64_t count = 0;
  int64_t rank = 0;
  Dims coordinates;
};

// Negative, zero or positive, as `a` comes before, with or after `b` in row-major order.
int CompareIndices(DimsView a, DimsView b);

struct SparseTensor {
  // The one at three inputs. Its parts fit together and its shape is valid, but the indices may be
  // anything.
  static StatusOr<SparseTensor> Read(const OpKernelContext& context, int indices, int values,
                                     int dense_shape);
  static StatusOr<SparseTensor> Read(const OpKernelContext& context, int first) {
    return Read(context, first, first + 1, first + 2);
  }
  // The same, where the product of the sizes may overflow.
  static StatusOr<SparseTensor> ReadAnySize(const OpKernelContext& context, int indices, int values,
                                            int dense_shape);

  Status CheckBounds() const;
  Status CheckOrder() const;  // Row-major, with no index twice.

  SparseIndices indices;
  Tensor values;
  Dims shape;
};

// For the shape arithmetic of the sparse tensor at the first three inputs.
inline SparseParts FirstSparseParts(const OpKernelContext& context) {
  return {context.input(0).shape(), context.input(1).shape(), context.input(2)};
}

// The row-major position of each index, which is within `sizes`. Along an axis of size 1 it need
// not be, since that axis is broadcast, like any that `sizes` lacks at the start.
Dims DensePositions(const SparseIndices& indices, DimsView sizes);

// The reverse: sets the first coordinates of `index` to those of a position within `sizes`.
void UnravelPosition(int64_t position, DimsView sizes, absl::Span<int64_t> index);

// The vector of those elements of `values`. It trusts `entries`.
StatusOr<Tensor> PickValues(OpKernelContext* context, const Tensor& values, DimsView entries);

// These make an output the given `entries` of the indices or values, or all of the indices.
Status SetIndicesOutput(OpKernelContext* context, int output, const SparseIndices& indices);
Status SetIndicesOutput(OpKernelContext* context, int output, const SparseIndices& indices,
                        DimsView entries);
Status SetValuesOutput(OpKernelContext* context, int output, const Tensor& values,
                       DimsView entries);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_SPARSE_SPARSE_TENSOR_H_
