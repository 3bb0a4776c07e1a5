// Ops that write some slices of a variable or of a copy of a tensor.
#include "ops/array/gather_scatter_shapes.h"
#include "ops/array/slice_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

StatusOr<SymbolicShape> ScatteredRows(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(CheckScatterShapes(c.variable_shape(0), c.shape(1), c.shape(2)));
  return c.variable_shape(0);
}

StatusOr<SymbolicShape> ScatteredSlices(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(ScatterNdDepth(c.variable_shape(0), c.shape(1), c.shape(2)).status());
  return c.variable_shape(0);
}

void IndexType(OpDefBuilder& op) { op.Attr("Tindices: {int32, int64}"); }
void Locks(OpDefBuilder& op) { op.Attr("use_locking: bool = true"); }
void MayLock(OpDefBuilder& op) { op.Attr("use_locking: bool = false"); }
void BadIndicesPolicy(OpDefBuilder& op) { op.Attr("bad_indices_policy: string = ''"); }

void RefArguments(OpDefBuilder& op) {
  op.Input("ref: Ref(T)").Input("indices: Tindices").Input("updates: T");
  op.Output("output_ref: Ref(T)");
}

// Rows of a ref variable.

void RefRows(OpDefBuilder& op) {
  op.Apply(RefArguments).Apply(IndexType).SetShapeFn(SymbolicShapeFn(ScatteredRows));
}

void RefRowArithmetic(OpDefBuilder& op) { op.Attr("T: numbertype").Apply(RefRows).Apply(MayLock); }

void RefRowExtreme(OpDefBuilder& op) {
  op.Attr("T: {half, bfloat16, float, double, int32, int64}").Apply(RefRows).Apply(MayLock);
}

REGISTER_OP("ScatterUpdate").Attr("T: type").Apply(RefRows).Apply(Locks);
REGISTER_OP("ScatterAdd").Apply(RefRowArithmetic);
REGISTER_OP("ScatterSub").Apply(RefRowArithmetic);
REGISTER_OP("ScatterMul").Apply(RefRowArithmetic);
REGISTER_OP("ScatterDiv").Apply(RefRowArithmetic);
REGISTER_OP("ScatterMin").Apply(RefRowExtreme);
REGISTER_OP("ScatterMax").Apply(RefRowExtreme);

// Rows of a resource variable.

void ResourceRows(OpDefBuilder& op) {
  op.Input("resource: resource").Input("indices: Tindices").Input("updates: dtype");
  op.Apply(IndexType).SetShapeFn(SymbolicShapeFn(ScatteredRows));
}

REGISTER_OP("ResourceScatterUpdate").Attr("dtype: type").Apply(ResourceRows);
REGISTER_OP("ResourceScatterAdd").Attr("dtype: numbertype").Apply(ResourceRows);
REGISTER_OP("ResourceScatterSub").Attr("dtype: numbertype").Apply(ResourceRows);
REGISTER_OP("ResourceScatterMul").Attr("dtype: numbertype").Apply(ResourceRows);
REGISTER_OP("ResourceScatterDiv").Attr("dtype: numbertype").Apply(ResourceRows);
REGISTER_OP("ResourceScatterMin").Attr("dtype: numbertype").Apply(ResourceRows);
REGISTER_OP("ResourceScatterMax").Attr("dtype: numbertype").Apply(ResourceRows);

// Slices of a ref variable.

void Slices(OpDefBuilder& op) {
  op.Apply(BadIndicesPolicy).SetShapeFn(SymbolicShapeFn(ScatteredSlices));
}

void RefSliceArithmetic(OpDefBuilder& op) {
  op.Apply(RefArguments).Attr("T: numbertype").Apply(IndexType).Apply(MayLock).Apply(Slices);
}

REGISTER_OP("ScatterNdUpdate")
    .Apply(RefArguments)
    .Attr("T: type")
    .Apply(IndexType)
    .Apply(Locks)
    .Apply(Slices);
REGISTER_OP("ScatterNdAdd").Apply(RefSliceArithmetic);
REGISTER_OP("ScatterNdSub").Apply(RefSliceArithmetic);
REGISTER_OP("ScatterNdMin").Apply(RefSliceArithmetic);
REGISTER_OP("ScatterNdMax").Apply(RefSliceArithmetic);

// Slices of a resource variable.

void ResourceSlices(OpDefBuilder& op) {
  op.Input("ref: resource").Input("indices: Tindices").Input("updates: T");
  op.Attr("T: type").Apply(IndexType).Apply(Locks).Apply(Slices);
}

REGISTER_OP("ResourceScatterNdUpdate").Apply(ResourceSlices);
REGISTER_OP("ResourceScatterNdAdd").Apply(ResourceSlices);
REGISTER_OP("ResourceScatterNdSub").Apply(ResourceSlices);
REGISTER_OP("ResourceScatterNdMin").Apply(ResourceSlices);
REGISTER_OP("ResourceScatterNdMax").Apply(ResourceSlices);

// Slices of a copy of a tensor.

void TensorArguments(OpDefBuilder& op) {
  op.Input("tensor: T").Input("indices: Tindices").Input("updates: T").Output("output: T");
  op.Attr("T: type");
}

void TensorSlices(OpDefBuilder& op) { op.Apply(TensorArguments).Apply(IndexType).Apply(Slices); }

REGISTER_OP("TensorScatterUpdate")
    .Apply(TensorArguments)
    .Attr("Tindices: {int16, int32, int64, uint16}")
    .Apply(Slices);
REGISTER_OP("TensorScatterAdd").Apply(TensorSlices);
REGISTER_OP("TensorScatterSub").Apply(TensorSlices);
REGISTER_OP("TensorScatterMin").Apply(TensorSlices);
REGISTER_OP("TensorScatterMax").Apply(TensorSlices);

REGISTER_OP("ScatterNdNonAliasingAdd")
    .Input("input: T")
    .Input("indices: Tindices")
    .Input("updates: T")
    .Output("output: T")
    .Attr("T: {numbertype, bool}")
    .Apply(IndexType)
    .Apply(Slices);

REGISTER_OP("ScatterNd")
    .Input("indices: Tindices")
    .Input("updates: T")
    .Input("shape: Tindices")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tindices: {int16, int32, int64}")
    .Apply(BadIndicesPolicy)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(c.operand(2).ExpectVector("shape"));
      TF_ASSIGN_OR_RETURN(const SymbolicShape shape, c.operand(2).AsShape("shape"));
      TF_RETURN_IF_ERROR(ScatterNdDepth(shape, c.shape(0), c.shape(1)).status());
      return shape;
    }));

// One strided slice.

StatusOr<SymbolicShape> WithSliceAssigned(SymbolicContext& c, const SymbolicShape& whole) {
  TF_ASSIGN_OR_RETURN(const StridedSliceGeometry geometry,
                      ResolveStridedSlice(whole, c.operand(1), c.operand(2), c.operand(3),
                                          StridedSliceMasks(c.attrs())));
  TF_RETURN_IF_ERROR(CheckAssignable(geometry.output, c.shape(4)));
  return whole;
}

void SliceArguments(OpDefBuilder& op) {
  op.Input("begin: Index")
      .Input("end: Index")
      .Input("strides: Index")
      .Attr("T: type")
      .Attr("Index: {int32, int64}")
      .Attr("begin_mask: int = 0")
      .Attr("end_mask: int = 0")
      .Attr("ellipsis_mask: int = 0")
      .Attr("new_axis_mask: int = 0")
      .Attr("shrink_axis_mask: int = 0");
}

void AssignsSlice(OpDefBuilder& op) {
  op.Apply(SliceArguments).Input("value: T").SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
    return WithSliceAssigned(c, c.variable_shape(0));
  }));
}

REGISTER_OP("StridedSliceAssign")
    .Input("ref: Ref(T)")
    .Apply(AssignsSlice)
    .Output("output_ref: Ref(T)");
REGISTER_OP("ResourceStridedSliceAssign").Input("ref: resource").Apply(AssignsSlice);
REGISTER_OP("TensorStridedSliceUpdate").Input("input: T").Apply(AssignsSlice).Output("output: T");

REGISTER_OP("StridedSliceGrad")
    .Input("shape: Index")
    .Apply(SliceArguments)
    .Input("dy: T")
    .Output("output: T")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(c.operand(0).ExpectVector("shape"));
      TF_ASSIGN_OR_RETURN(const SymbolicShape whole, c.operand(0).AsShape("shape"));
      return WithSliceAssigned(c, whole);
    }));

}  // namespace
}  // namespace graphrun
