#include "ops/sparse_shapes.h"

namespace graphrun {

StatusOr<SymbolicShape> SparseToDenseShape(const SymbolicShape& indices,
                                           const IndexOperand& output_shape,
                                           const SymbolicShape& values,
                                           const SymbolicShape& default_value) {
  if (indices.rank() > 2)
    return errors::InvalidArgument("sparse_indices must have rank 2 or less, found shape ",
                                   indices);
  const auto size = [&](int axis) {
    return indices.has_rank() && axis >= indices.rank() ? 1 : indices[axis];
  };
  TF_RETURN_IF_ERROR(output_shape.ExpectVector("output_shape", size(1)));
  if (values.rank() != 0) TF_RETURN_IF_ERROR(values.Expect("sparse_values", {size(0)}));
  TF_RETURN_IF_ERROR(default_value.Expect("default_value", {}));
  return output_shape.AsShape("output_shape");
}

StatusOr<SymbolicShapes> SparseReshapeShapes(const SymbolicShape& indices,
                                             const SymbolicShape& input_shape,
                                             const SymbolicShape& new_shape) {
  TF_RETURN_IF_ERROR(input_shape.Expect("input_shape", {kUnknownDim}));
  TF_RETURN_IF_ERROR(indices.Expect("input_indices", {kUnknownDim, input_shape[0]}));
  TF_RETURN_IF_ERROR(new_shape.Expect("new_shape", {kUnknownDim}));
  return SymbolicShapes{Dims{indices[0], new_shape[0]}, Dims{new_shape[0]}};
}

StatusOr<SymbolicShapes> SparseFillEmptyRowsShapes(const SymbolicShape& indices,
                                                   const SymbolicShape& values,
                                                   const IndexOperand& dense_shape,
                                                   const SymbolicShape& default_value) {
  TF_RETURN_IF_ERROR(values.Expect("values", {kUnknownDim}));
  TF_RETURN_IF_ERROR(dense_shape.ExpectVector("dense_shape"));
  TF_RETURN_IF_ERROR(default_value.Expect("default_value", {}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape matrix,
                      MergeShapes("indices", indices, Dims{values[0], dense_shape.shape()[0]}));
  if (matrix[1] == 0) return errors::InvalidArgument("dense_shape must not be empty");
  TF_ASSIGN_OR_RETURN(const int64_t rows, dense_shape.SizeAt("dense_shape", 0));
  return SymbolicShapes{Dims{kUnknownDim, matrix[1]}, Dims{kUnknownDim}, Dims{rows},
                        Dims{matrix[0]}};
}

StatusOr<int> RaggedRank(absl::Span<const std::string> row_partition_types, int count) {
  const auto& types = row_partition_types;
  if (std::ssize(types) != count)
    return errors::InvalidArgument("there are ", types.size(), " row_partition_types for ", count,
                                   " tensors");
  const bool has_first_size = count > 1 && types[0] == "FIRST_DIM_SIZE";
  for (int i = has_first_size ? 1 : 0; i < count; ++i) {
    if (types[i] != "ROW_SPLITS" && (types[i] != "VALUE_ROWIDS" || i == 0)) {
      return errors::InvalidArgument("row_partition_types cannot have '", types[i],
                                     "' at position ", i);
    }
  }
  return has_first_size ? count - 1 : count;
}

StatusOr<SymbolicShape> RaggedToDenseShape(const IndexOperand& shape, const SymbolicShape& values,
                                           const SymbolicShape& default_value, int ragged_rank) {
  TF_RETURN_IF_ERROR(ExpectMinRank("values", values, 1));
  const SymbolicShape element = WithoutFirst(values, 1);
  if (element.has_rank() && default_value.has_rank()) {
    bool fits = default_value.rank() <= element.rank();
    for (int i = 1; fits && i <= default_value.rank(); ++i) {
      int64_t size = SizeFromEnd(default_value, i);
      fits = size == 1 || !IsKnownSize(size) || MergeSize(SizeFromEnd(element, i), &size);
    }
    if (!fits)
      return errors::InvalidArgument("default_value has shape ", default_value,
                                     ", which does not broadcast to ", element);
  }
  const SymbolicShape natural = JoinShapes(SymbolicShape::OfRank(ragged_rank + 1), element);
  TF_RETURN_IF_ERROR(shape.ExpectLenientVector("shape"));
  if (shape.shape().rank() != 1 || !IsKnownSize(shape.count())) return natural;
  if (shape.count() > kMaxRank)
    return errors::InvalidArgument("shape has ", shape.count(), " sizes; the limit is ", kMaxRank);
  Dims wanted(shape.count());
  for (int i = 0; i < std::ssize(wanted); ++i) {
    TF_ASSIGN_OR_RETURN(const int64_t size, shape.SizeAt("shape", i, /*minimum=*/-1));
    wanted[i] = std::max(size, kUnknownDim);
  }
  return MergeShapes("the result", wanted, natural);
}

}  // namespace graphrun
