// Ops that put tensors away, in strings, in variants or in the session, and take them out again.
#include "ops/gradient_terms.h"
#include "ops/sparse/sparse_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

REGISTER_OP("SerializeTensor")
    .Input("tensor: T")
    .Output("serialized: string")
    .Attr("T: type")
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_NOT_DIFFERENTIABLE("SerializeTensor");

void TakesSparse(OpDefBuilder& op) {
  op.Input("sparse_indices: int64").Input("sparse_values: T").Input("sparse_shape: int64");
  op.Attr("T: type");
}

void GivesSparse(OpDefBuilder& op) {
  op.Output("sparse_indices: int64").Output("sparse_values: dtype").Output("sparse_shape: int64");
  op.Attr("dtype: type");
}

void Serializes(OpDefBuilder& op) {
  op.Apply(TakesSparse).Output("serialized_sparse: out_type");
  op.Attr("out_type: {string, variant} = DT_STRING");
}

REGISTER_OP("SerializeSparse")
    .Apply(Serializes)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(SparseParts::Of(c, 0).Check().status());
      return SymbolicShape(Dims{3});
    }));

REGISTER_OP("SerializeManySparse")
    .Apply(Serializes)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const int64_t rows, SparseRowCount(SparseParts::Of(c, 0)));
      return SymbolicShape(Dims{rows, 3});
    }));

void Deserializes(OpDefBuilder& op) {
  op.Apply(GivesSparse)
      .Trait(trait::ReadsStrings{"the serialised parts of sparse tensors"})
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_RETURN_IF_ERROR(SerializedBatchShape(c.shape(0)).status());
        return SparseShapes(kUnknownDim, kUnknownDim);
      }));
}

REGISTER_OP("DeserializeSparse")
    .Input("serialized_sparse: Tserialized")
    .Apply(Deserializes)
    .Attr("Tserialized: {string, variant} = DT_STRING");

REGISTER_OP("DeserializeManySparse").Input("serialized_sparse: string").Apply(Deserializes);

void UsesSparseMap(OpDefBuilder& op) {
  op.Attr("container: string = ''").Attr("shared_name: string = ''").SetIsStateful();
}

REGISTER_OP("AddSparseToTensorsMap")
    .Apply(TakesSparse)
    .Output("sparse_handle: int64")
    .Apply(UsesSparseMap)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(SparseParts::Of(c, 0).Check().status());
      return SymbolicShape(Dims{});
    }));

REGISTER_OP("AddManySparseToTensorsMap")
    .Apply(TakesSparse)
    .Output("sparse_handles: int64")
    .Apply(UsesSparseMap)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const int64_t rows, SparseRowCount(SparseParts::Of(c, 0)));
      return SymbolicShape(Dims{rows});
    }));

REGISTER_OP("TakeManySparseFromTensorsMap")
    .Input("sparse_handles: int64")
    .Apply(GivesSparse)
    .Apply(UsesSparseMap)
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      TF_RETURN_IF_ERROR(c.shape(0).Expect("sparse_handles", {kUnknownDim}));
      return SparseShapes(kUnknownDim, kUnknownDim);
    }));

void DescribesComposite(OpDefBuilder& op) {
  op.Attr("metadata: string").Attr("Tcomponents: list(type) >= 0");
}

REGISTER_OP("CompositeTensorVariantFromComponents")
    .Input("components: Tcomponents")
    .Output("encoded: variant")
    .Apply(DescribesComposite)
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("CompositeTensorVariantToComponents")
    .Input("encoded: variant")
    .Output("components: Tcomponents")
    .Apply(DescribesComposite)
    .SetShapeFn(shape_inference::UnknownShape);

}  // namespace
}  // namespace graphrun
