// Ops on ragged tensors, which are values with a vector of row splits for each ragged dimension.
#include "ops/sparse/ragged_shapes.h"
#include "ops/sparse/sparse_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

constexpr char kSplitsType[] = "Tsplits: {int32, int64} = DT_INT64";

// Checks the ragged tensor at the first inputs, and returns its number of rows.
StatusOr<int64_t> RaggedRows(SymbolicContext& c, int ragged_rank) {
  int64_t rows = c.shape(ragged_rank).rank() == 0 ? kUnknownDim : c.shape(ragged_rank)[0];
  if (ragged_rank > 0) TF_RETURN_IF_ERROR(ExpectMinRank("the values", c.shape(ragged_rank), 1));
  for (int i = ragged_rank - 1; i >= 0; --i) {
    TF_ASSIGN_OR_RETURN(rows, RowCountOfSplits("row splits", c.shape(i)));
  }
  return rows;
}

// For an op whose outputs are one ragged tensor.
SymbolicShapes RaggedOutputs(const SymbolicContext& c, const SymbolicShape& values) {
  SymbolicShapes shapes(c.num_outputs(), SymbolicShape::OfRank(1));
  shapes.back() = values;
  return shapes;
}

REGISTER_OP("RaggedRange")
    .Input("starts: T")
    .Input("limits: T")
    .Input("deltas: T")
    .Output("rt_nested_splits: Tsplits")
    .Output("rt_dense_values: T")
    .Attr("T: {bfloat16, float, double, int32, int64} = DT_INT32")
    .Attr(kSplitsType)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_ASSIGN_OR_RETURN(const int64_t rows,
                          RaggedRangeRows({c.shape(0), c.shape(1), c.shape(2)}));
      TF_ASSIGN_OR_RETURN(const int64_t splits, AddSizes(rows, 1));
      return SymbolicShapes{Dims{splits}, Dims{kUnknownDim}};
    }));

REGISTER_OP("RaggedGather")
    .Input("params_nested_splits: PARAMS_RAGGED_RANK * Tsplits")
    .Input("params_dense_values: Tvalues")
    .Input("indices: Tindices")
    .Output("output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits")
    .Output("output_dense_values: Tvalues")
    .Attr("Tvalues: type")
    .Attr("Tindices: {int32, int64}")
    .Attr(kSplitsType)
    .Attr("PARAMS_RAGGED_RANK: int >= 1")
    .Attr("OUTPUT_RAGGED_RANK: int >= 0")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      const int ragged_rank = c.num_inputs() - 2;
      TF_RETURN_IF_ERROR(RaggedRows(c, ragged_rank).status());
      return RaggedOutputs(c, JoinShapes(Dims{kUnknownDim}, WithoutFirst(c.shape(ragged_rank), 1)));
    }));

REGISTER_OP("RaggedTensorToSparse")
    .Input("rt_nested_splits: RAGGED_RANK * Tsplits")
    .Input("rt_dense_values: T")
    .Output("sparse_indices: int64")
    .Output("sparse_values: T")
    .Output("sparse_dense_shape: int64")
    .Attr("RAGGED_RANK: int >= 1")
    .Attr("T: type")
    .Attr(kSplitsType)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      const int ragged_rank = c.num_inputs() - 1;
      TF_RETURN_IF_ERROR(RaggedRows(c, ragged_rank).status());
      const SymbolicShape values = c.shape(ragged_rank);
      if (!values.has_rank()) return SparseShapes(kUnknownDim, kUnknownDim);
      int64_t count = 1;
      for (const int64_t size : values.sizes()) {
        TF_ASSIGN_OR_RETURN(count, MultiplySizes(count, size));
      }
      return SparseShapes(count, ragged_rank + values.rank());
    }));

REGISTER_OP("RaggedTensorToVariant")
    .Input("rt_nested_splits: RAGGED_RANK * Tsplits")
    .Input("rt_dense_values: Tvalues")
    .Output("encoded_ragged: variant")
    .Attr("RAGGED_RANK: int >= 0")
    .Attr("Tvalues: type")
    .Attr(kSplitsType)
    .Attr("batched_input: bool")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const int64_t rows, RaggedRows(c, c.num_inputs() - 1));
      return SymbolicShape(c.attr("batched_input").b() ? Dims{rows} : Dims{});
    }));

REGISTER_OP("RaggedTensorFromVariant")
    .Input("encoded_ragged: variant")
    .Output("output_nested_splits: output_ragged_rank * Tsplits")
    .Output("output_dense_values: Tvalues")
    .Attr("input_ragged_rank: int >= -1")
    .Attr("output_ragged_rank: int >= 0")
    .Attr("Tvalues: type")
    .Attr(kSplitsType)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      return RaggedOutputs(c, SymbolicShape());
    }));

REGISTER_OP("RaggedTensorToTensor")
    .Input("shape: Tshape")
    .Input("values: T")
    .Input("default_value: T")
    .Input("row_partition_tensors: num_row_partition_tensors * Tindex")
    .Output("result: T")
    .Attr("T: type")
    .Attr("Tindex: {int64, int32}")
    .Attr("Tshape: {int64, int32}")
    .Attr("num_row_partition_tensors: int >= 1")
    .Attr("row_partition_types: list(string)")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const int ragged_rank,
                          RaggedRank(c.attr("row_partition_types").strings(), c.num_inputs() - 3));
      return RaggedToDenseShape(c.operand(0), c.shape(1), c.shape(2), ragged_rank);
    }));

REGISTER_OP("RaggedTensorToVariantGradient")
    .Input("encoded_ragged_grad: variant")
    .Input("row_splits: Tsplits")
    .Input("dense_values_shape: int32")
    .Output("dense_values_grad: Tvalues")
    .Attr("Tvalues: type")
    .Attr(kSplitsType)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(c.operand(2).ExpectVector("dense_values_shape"));
      return c.operand(2).AsShape("dense_values_shape");
    }));

REGISTER_OP("RaggedFillEmptyRows")
    .Input("value_rowids: int64")
    .Input("values: T")
    .Input("nrows: int64")
    .Input("default_value: T")
    .Output("output_value_rowids: int64")
    .Output("output_values: T")
    .Output("empty_row_indicator: bool")
    .Output("reverse_index_map: int64")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return RaggedFillEmptyRowsShapes(c.shape(0), c.shape(1), c.operand(2), c.shape(3));
    }));

REGISTER_OP("RaggedFillEmptyRowsGrad")
    .Input("reverse_index_map: int64")
    .Input("grad_values: T")
    .Output("d_values: T")
    .Output("d_default_value: T")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return SparseFillEmptyRowsGradShapes(c.shape(0), c.shape(1));
    }));

REGISTER_OP("RaggedCross")
    .Input("ragged_values: ragged_values_types")
    .Input("ragged_row_splits: ragged_splits_types")
    .Input("sparse_indices: Nsparse * int64")
    .Input("sparse_values: sparse_values_types")
    .Input("sparse_shape: Nsparse * int64")
    .Input("dense_inputs: dense_types")
    .Output("output_values: out_values_type")
    .Output("output_row_splits: out_row_splits_type")
    .Attr("Nsparse: int >= 0")
    .Attr("input_order: string")
    .Attr("hashed_output: bool")
    .Attr("num_buckets: int >= 0")
    .Attr("hash_key: int")
    .Attr("ragged_values_types: list({int64, string}) >= 0")
    .Attr("ragged_splits_types: list({int32, int64}) >= 0")
    .Attr("sparse_values_types: list({int64, string}) >= 0")
    .Attr("dense_types: list({int64, string}) >= 0")
    .Attr("out_values_type: {int64, string}")
    .Attr("out_row_splits_type: {int32, int64}")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      const int ragged = static_cast<int>(c.attr("ragged_values_types").size());
      const int dense = static_cast<int>(c.attr("dense_types").size());
      SymbolicShape splits = SymbolicShape::OfRank(1);
      for (int i = 0; i < std::ssize(c.attr("ragged_splits_types").types()); ++i) {
        TF_ASSIGN_OR_RETURN(splits, MergeShapes("row splits", c.shape(ragged + i), splits));
      }
      for (int i = c.num_inputs() - dense; i < c.num_inputs(); ++i) {
        TF_RETURN_IF_ERROR(c.shape(i).Expect("a column", {kUnknownDim, kUnknownDim}));
        TF_ASSIGN_OR_RETURN(const int64_t count, AddSizes(c.shape(i)[0], 1));
        TF_ASSIGN_OR_RETURN(splits, MergeShapes("row splits", splits, Dims{count}));
      }
      return SymbolicShapes{Dims{kUnknownDim}, splits};
    }));

}  // namespace
}  // namespace graphrun
