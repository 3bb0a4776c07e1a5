// Lists of tensors, held as values in variant scalars.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::HandleData;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// The shape that input `index` spells, where a scalar -1 is an unknown rank.
Status SpelledShape(InferenceContext* c, int index, ShapeHandle* shape) {
  *shape = c->UnknownShape();
  if (!c->RankKnown(c->input(index))) return OkStatus();
  return c->MakeShapeFromShapeTensorTreatScalarAsUnknownShape(index, shape);
}

// What the list at input 0 and the shape at input `index` together say of an element.
Status ElementShape(InferenceContext* c, int index, ShapeHandle* shape) {
  TF_RETURN_IF_ERROR(SpelledShape(c, index, shape));
  const HandleData* data = c->input_handle_shapes_and_types(0);
  return data == nullptr ? OkStatus() : c->Merge(*shape, data->front().shape, shape);
}

void SetList(InferenceContext* c, ShapeHandle element) {
  c->set_output(0, c->Scalar());
  c->set_output_handle_shapes_and_types(0, {{element, c->attrs().at("element_dtype").type()}});
}

// A list whose element shape is at input kIndex.
template <int kIndex>
Status NewListShape(InferenceContext* c) {
  ShapeHandle element;
  TF_RETURN_IF_ERROR(SpelledShape(c, kIndex, &element));
  SetList(c, element);
  return OkStatus();
}

// Output 0 is the list at input 0, with other elements.
Status SameListShape(InferenceContext* c) {
  c->ForwardInput(0, 0);
  c->set_output(0, c->Scalar());
  return OkStatus();
}

Status SetStacked(InferenceContext* c, DimensionHandle count, int shape_index) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(ElementShape(c, shape_index, &shape));
  TF_RETURN_IF_ERROR(c->Concatenate(c->Vector(count), shape, &shape));
  c->set_output(0, shape);
  return OkStatus();
}

Status SetConcatenated(InferenceContext* c, ShapeHandle element) {
  TF_RETURN_IF_ERROR(c->WithRankAtLeast(element, 1, &element));
  TF_RETURN_IF_ERROR(c->ReplaceDim(element, 0, c->UnknownDim(), &element));
  c->set_output(0, element);
  c->set_output(1, c->UnknownShapeOfRank(1));
  return OkStatus();
}

void Elements(OpDefBuilder& op) { op.Attr("element_dtype: type"); }

void ElementsAndShape(OpDefBuilder& op) { op.Apply(Elements).Attr("shape_type: {int32, int64}"); }

REGISTER_OP("EmptyTensorList")
    .Input("element_shape: shape_type")
    .Input("max_num_elements: int32")
    .Output("handle: variant")
    .Apply(ElementsAndShape)
    .SetShapeFn(NewListShape<0>);

REGISTER_OP("TensorListReserve")
    .Input("element_shape: shape_type")
    .Input("num_elements: int32")
    .Output("handle: variant")
    .Apply(ElementsAndShape)
    .SetShapeFn(NewListShape<0>);

REGISTER_OP("TensorListFromTensor")
    .Input("tensor: element_dtype")
    .Input("element_shape: shape_type")
    .Output("output_handle: variant")
    .Apply(ElementsAndShape)
    .Trait(trait::PassesOn{})
    .SetShapeFn(NewListShape<1>);

REGISTER_OP("TensorListSplit")
    .Input("tensor: element_dtype")
    .Input("element_shape: shape_type")
    .Input("lengths: int64")
    .Output("output_handle: variant")
    .Apply(ElementsAndShape)
    .SetShapeFn(NewListShape<1>);

void ScatterSignature(OpDefBuilder& op) {
  op.Input("tensor: element_dtype")
      .Input("indices: int32")
      .Input("element_shape: shape_type")
      .Output("output_handle: variant")
      .Apply(ElementsAndShape)
      .SetShapeFn(NewListShape<2>);
}

REGISTER_OP("TensorListScatter").Apply(ScatterSignature);
REGISTER_OP("TensorListScatterV2").Apply(ScatterSignature).Input("num_elements: int32");

REGISTER_OP("TensorListScatterIntoExistingList")
    .Input("input_handle: variant")
    .Input("tensor: element_dtype")
    .Input("indices: int32")
    .Output("output_handle: variant")
    .Apply(Elements)
    .SetShapeFn(SameListShape);

REGISTER_OP("TensorListPushBack")
    .Input("input_handle: variant")
    .Input("tensor: element_dtype")
    .Output("output_handle: variant")
    .Apply(Elements)
    .SetShapeFn(SameListShape);

REGISTER_OP("TensorListPushBackBatch")
    .Input("input_handles: variant")
    .Input("tensor: element_dtype")
    .Output("output_handles: variant")
    .Apply(Elements)
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("TensorListConcatLists")
    .Input("input_a: variant")
    .Input("input_b: variant")
    .Output("output: variant")
    .Apply(Elements)
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("TensorListSetItem")
    .Input("input_handle: variant")
    .Input("index: int32")
    .Input("item: element_dtype")
    .Output("output_handle: variant")
    .Apply(Elements)
    .Attr("resize_if_index_out_of_bounds: bool = false")
    .Trait(trait::PassesOn{{2}})
    .SetShapeFn(SameListShape);

REGISTER_OP("TensorListResize")
    .Input("input_handle: variant")
    .Input("size: int32")
    .Output("output_handle: variant")
    .SetShapeFn(SameListShape);

REGISTER_OP("TensorListPopBack")
    .Input("input_handle: variant")
    .Input("element_shape: int32")
    .Output("output_handle: variant")
    .Output("tensor: element_dtype")
    .Apply(Elements)
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle element;
      TF_RETURN_IF_ERROR(ElementShape(c, 1, &element));
      c->set_output(1, element);
      return SameListShape(c);
    });

REGISTER_OP("TensorListLength")
    .Input("input_handle: variant")
    .Output("length: int32")
    .Trait(trait::DescribesList{})
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("TensorListElementShape")
    .Input("input_handle: variant")
    .Output("element_shape: shape_type")
    .Attr("shape_type: {int32, int64}")
    .Trait(trait::DescribesList{})
    .SetShapeFn([](InferenceContext* c) {
      const HandleData* data = c->input_handle_shapes_and_types(0);
      if (data != nullptr && c->RankKnown(data->front().shape)) {
        c->set_output(0, c->Vector(c->Rank(data->front().shape)));
      }
      return OkStatus();
    });

REGISTER_OP("TensorListGetItem")
    .Input("input_handle: variant")
    .Input("index: int32")
    .Input("element_shape: Tshape")
    .Output("item: element_dtype")
    .Apply(Elements)
    .Attr("Tshape: {int32, int64} = DT_INT32")
    .Trait(trait::PassesOn{})
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle element;
      TF_RETURN_IF_ERROR(ElementShape(c, 2, &element));
      c->set_output(0, element);
      return OkStatus();
    });

REGISTER_OP("TensorListStack")
    .Input("input_handle: variant")
    .Input("element_shape: int32")
    .Output("tensor: element_dtype")
    .Apply(Elements)
    .Attr("num_elements: int = -1")
    .Trait(trait::PassesOn{})
    .SetShapeFn([](InferenceContext* c) {
      return SetStacked(c, c->MakeDim(c->attrs().at("num_elements").i()), 1);
    });

REGISTER_OP("TensorListGather")
    .Input("input_handle: variant")
    .Input("indices: int32")
    .Input("element_shape: int32")
    .Output("values: element_dtype")
    .Apply(Elements)
    .SetShapeFn([](InferenceContext* c) { return SetStacked(c, c->NumElements(c->input(1)), 2); });

REGISTER_OP("TensorListConcat")
    .Input("input_handle: variant")
    .Output("tensor: element_dtype")
    .Output("lengths: int64")
    .Apply(Elements)
    .Attr("element_shape: shape = { unknown_rank: true }")
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle element;
      TF_RETURN_IF_ERROR(
          c->MakeShapeFromPartialTensorShape(c->attrs().at("element_shape").shape(), &element));
      if (const HandleData* data = c->input_handle_shapes_and_types(0)) {
        TF_RETURN_IF_ERROR(c->Merge(element, data->front().shape, &element));
      }
      return SetConcatenated(c, element);
    });

REGISTER_OP("TensorListConcatV2")
    .Input("input_handle: variant")
    .Input("element_shape: shape_type")
    .Input("leading_dims: int64")
    .Output("tensor: element_dtype")
    .Output("lengths: int64")
    .Apply(ElementsAndShape)
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle element;
      TF_RETURN_IF_ERROR(ElementShape(c, 1, &element));
      return SetConcatenated(c, element);
    });

}  // namespace
}  // namespace graphrun
