#include "ops/text/string_shapes.h"

#include "ops/math/reduction_shapes.h"
#include "ops/sparse/ragged_shapes.h"

namespace graphrun {

StatusOr<SymbolicShape> StringJoinShape(const SymbolicShapes& inputs) {
  SymbolicShape common;
  bool all_scalars = true;
  for (const SymbolicShape& input : inputs) {
    if (input.rank() == 0) continue;
    all_scalars = false;
    TF_ASSIGN_OR_RETURN(common, MergeShapes("each input that is not a scalar", input, common));
  }
  return all_scalars ? SymbolicShape::OfRank(0) : common;
}

StatusOr<Dims> ReduceJoinAxes(const IndexOperand& axes, int rank) {
  Dims canonical;
  for (int64_t i = 0; i < axes.count(); ++i) {
    if (axes[i] < -rank || axes[i] >= rank) {
      return errors::OutOfRange("axis ", axes[i], " is out of range for rank ", rank);
    }
    canonical.push_back(axes[i] < 0 ? axes[i] + rank : axes[i]);
  }
  return canonical;
}

StatusOr<SymbolicShape> ReduceJoinShape(const SymbolicShape& input, const IndexOperand& axes,
                                        bool keep_dims) {
  bool is_known = input.has_rank() && IsKnownSize(axes.count());
  for (int64_t i = 0; is_known && i < axes.count(); ++i) is_known = axes.is_known(i);
  if (!is_known) return keep_dims ? SymbolicShape::OfRank(input.rank()) : SymbolicShape();
  TF_ASSIGN_OR_RETURN(const Dims canonical, ReduceJoinAxes(axes, input.rank()));
  TF_ASSIGN_OR_RETURN(const AxisMask reduced, ReducedAxes(canonical, input.rank()));
  return ReducedDims<Dims, int64_t>(input.sizes(), reduced, keep_dims, 1);
}

StatusOr<SymbolicShape> SubstrShape(const SymbolicShape& input, const SymbolicShape& pos,
                                    const SymbolicShape& len) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape ranges, MergeShapes("len", len, pos));
  return BroadcastShapes(input, ranges);
}

StatusOr<SymbolicShape> DecodedRawShape(const SymbolicShape& input, int64_t bytes, DataType dtype) {
  TF_ASSIGN_OR_RETURN(const int64_t count,
                      DivideSize("the number of bytes", bytes, DataTypeSize(dtype)));
  return JoinShapes(input, Dims{count});
}

StatusOr<int64_t> PaddedRawBytes(const IndexOperand& fixed_length) {
  TF_RETURN_IF_ERROR(fixed_length.ExpectScalar("fixed_length"));
  return fixed_length.SizeAt("fixed_length", 0, /*minimum=*/1);
}

StatusOr<SymbolicShape> FingerprintShape(const SymbolicShape& data, const SymbolicShape& method) {
  TF_RETURN_IF_ERROR(ExpectMinRank("data", data, 1));
  TF_RETURN_IF_ERROR(method.Expect("method", {}));
  return SymbolicShape(Dims{data[0], sizeof(uint64_t)});
}

StatusOr<SymbolicShape> EncodedTextShape(const SymbolicShape& values, const SymbolicShape& splits) {
  TF_RETURN_IF_ERROR(values.Expect("input_values", {kUnknownDim}));
  TF_ASSIGN_OR_RETURN(const int64_t rows, RowCountOfSplits("input_splits", splits));
  return SymbolicShape(Dims{rows});
}

Status CheckCsvDefault(const SymbolicShape& fallback) {
  if (fallback.rank() < 1 || (fallback.rank() == 1 && fallback[0] <= 1)) return OkStatus();
  return errors::InvalidArgument(
      "each of record_defaults must be a scalar or a vector of at most one element, found shape ",
      fallback);
}

}  // namespace graphrun
