// Ops on sparse and ragged tensors.
#include "ops/sparse_shapes.h"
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

}  // namespace graphrun
