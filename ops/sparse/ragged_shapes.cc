#include "ops/sparse/ragged_shapes.h"

namespace graphrun {

StatusOr<int64_t> RowCountOfSplits(std::string_view name, const SymbolicShape& splits) {
  TF_RETURN_IF_ERROR(splits.Expect(name, {kUnknownDim}));
  if (splits[0] == 0) return errors::InvalidArgument(name, " must not be empty");
  return IsKnownSize(splits[0]) ? splits[0] - 1 : kUnknownDim;
}

StatusOr<int64_t> RaggedRangeRows(const SymbolicShapes& bounds) {
  int64_t rows = kUnknownDim;
  bool are_scalars = true;
  for (const SymbolicShape& shape : bounds) {
    if (shape.rank() == 0) continue;
    are_scalars = false;
    TF_RETURN_IF_ERROR(shape.Expect("each of starts, limits and deltas", {rows}));
    std::ignore = MergeSize(shape[0], &rows);
  }
  return are_scalars ? 1 : rows;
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

StatusOr<SymbolicShapes> RaggedFillEmptyRowsShapes(const SymbolicShape& value_rowids,
                                                   const SymbolicShape& values,
                                                   const IndexOperand& nrows,
                                                   const SymbolicShape& default_value) {
  TF_RETURN_IF_ERROR(values.Expect("values", {kUnknownDim}));
  TF_RETURN_IF_ERROR(default_value.Expect("default_value", {}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape entries,
                      MergeShapes("value_rowids", value_rowids, Dims{values[0]}));
  TF_ASSIGN_OR_RETURN(const int64_t rows, ScalarSize("nrows", nrows));
  return SymbolicShapes{Dims{kUnknownDim}, Dims{kUnknownDim}, Dims{rows}, entries};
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
  if (shape.shape().rank() == 0 && shape.is_known(0) && shape[0] != -1)
    return errors::InvalidArgument("a scalar shape must be -1, found ", shape[0]);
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
