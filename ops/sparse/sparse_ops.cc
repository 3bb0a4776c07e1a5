// Ops that convert, cut and join sparse tensors.
#include "ops/sparse/sparse_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {

REGISTER_OP("SparseToDense")
    .Input("sparse_indices: Tindices")
    .Input("output_shape: Tindices")
    .Input("sparse_values: T")
    .Input("default_value: T")
    .Output("dense: T")
    .Attr("validate_indices: bool = true")
    .Attr("T: type")
    .Attr("Tindices: {int32, int64}")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SparseToDenseShape(c.shape(0), c.operand(1), c.shape(2), c.shape(3));
    }));

REGISTER_OP("SparseReshape")
    .Input("input_indices: int64")
    .Input("input_shape: int64")
    .Input("new_shape: int64")
    .Output("output_indices: int64")
    .Output("output_shape: int64")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return SparseReshapeShapes(c.shape(0), c.shape(1), c.shape(2));
    }));

REGISTER_OP("SparseFillEmptyRows")
    .Input("indices: int64")
    .Input("values: T")
    .Input("dense_shape: int64")
    .Input("default_value: T")
    .Output("output_indices: int64")
    .Output("output_values: T")
    .Output("empty_row_indicator: bool")
    .Output("reverse_index_map: int64")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return SparseFillEmptyRowsShapes(c.shape(0), c.shape(1), c.operand(2), c.shape(3));
    }));

REGISTER_OP("SparseFillEmptyRowsGrad")
    .Input("reverse_index_map: int64")
    .Input("grad_values: T")
    .Output("d_values: T")
    .Output("d_default_value: T")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) {
      return SparseFillEmptyRowsGradShapes(c.shape(0), c.shape(1));
    }));

REGISTER_OP("SparseReorder")
    .Input("input_indices: int64")
    .Input("input_values: T")
    .Input("input_shape: int64")
    .Output("output_indices: int64")
    .Output("output_values: T")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape indices, SparseParts::Of(c, 0).Check());
      return SparseShapes(indices[0], indices[1]);
    }));

REGISTER_OP("SparseSlice")
    .Input("indices: int64")
    .Input("values: T")
    .Input("shape: int64")
    .Input("start: int64")
    .Input("size: int64")
    .Output("output_indices: int64")
    .Output("output_values: T")
    .Output("output_shape: int64")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape indices, SparseParts::Of(c, 0).Check());
      return SparseShapes(kUnknownDim, indices[1]);
    }));

REGISTER_OP("SparseSliceGrad")
    .Input("backprop_val_grad: T")
    .Input("input_indices: int64")
    .Input("input_start: int64")
    .Input("output_indices: int64")
    .Output("val_grad: T")
    .Attr("T: numbertype")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SparseValuesGradShape(c.shape(0), c.shape(3), c.shape(1));
    }));

REGISTER_OP("SparseSplit")
    .Input("split_dim: int64")
    .Input("indices: int64")
    .Input("values: T")
    .Input("shape: int64")
    .Output("output_indices: num_split * int64")
    .Output("output_values: num_split * T")
    .Output("output_shape: num_split * int64")
    .Attr("num_split: int >= 1")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape indices, SparseParts::Of(c, 1).Check());
      SymbolicShapes shapes;
      for (const SymbolicShape& part : SparseShapes(kUnknownDim, indices[1]))
        shapes.insert(shapes.end(), c.num_outputs() / 3, part);
      return shapes;
    }));

REGISTER_OP("SparseConcat")
    .Input("indices: N * int64")
    .Input("values: N * T")
    .Input("shapes: N * int64")
    .Output("output_indices: int64")
    .Output("output_values: T")
    .Output("output_shape: int64")
    .Attr("concat_dim: int")
    .Attr("N: int >= 2")
    .Attr("T: type")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      const int n = c.num_inputs() / 3;
      int64_t count = 0;
      int64_t rank = kUnknownDim;
      for (int i = 0; i < n; ++i) {
        TF_ASSIGN_OR_RETURN(const SymbolicShape indices,
                            SparseParts::Of(c, i, n + i, 2 * n + i).Check());
        if (!MergeSize(indices[1], &rank))
          return errors::InvalidArgument("input ", i, " has rank ", indices[1], ", not ", rank);
        TF_ASSIGN_OR_RETURN(count, AddSizes(count, indices[0]));
      }
      return SparseShapes(count, rank);
    }));

namespace {

void CrossesColumns(OpDefBuilder& op) {
  op.Input("indices: N * int64")
      .Input("values: sparse_types")
      .Input("shapes: N * int64")
      .Input("dense_inputs: dense_types")
      .Output("output_indices: int64")
      .Attr("N: int >= 0")
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& /*c*/) -> StatusOr<SymbolicShapes> {
        return SparseShapes(kUnknownDim, 2);
      }));
}

void ColumnTypes(OpDefBuilder& op) {
  op.Attr("sparse_types: list({int64, string}) >= 0")
      .Attr("dense_types: list({int64, string}) >= 0");
}

}  // namespace

REGISTER_OP("SparseCross")
    .Apply(CrossesColumns)
    .Output("output_values: out_type")
    .Output("output_shape: int64")
    .Attr("hashed_output: bool")
    .Attr("num_buckets: int >= 0")
    .Attr("hash_key: int")
    .Apply(ColumnTypes)
    .Attr("out_type: {int64, string}")
    .Attr("internal_type: {int64, string}");

REGISTER_OP("SparseCrossV2")
    .Apply(CrossesColumns)
    .Input("sep: string")
    .Output("output_values: string")
    .Output("output_shape: int64")
    .Apply(ColumnTypes);

REGISTER_OP("SparseCrossHashed")
    .Apply(CrossesColumns)
    .Input("num_buckets: int64")
    .Input("strong_hash: bool")
    .Input("salt: int64")
    .Output("output_values: int64")
    .Output("output_shape: int64")
    .Apply(ColumnTypes);

}  // namespace graphrun
