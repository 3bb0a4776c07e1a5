// TensorArray in its three versions, which differ in the type of the handle. The scalar `flow`
// carries no information: it only orders the ops on one array.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/handle_trait.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::HandleData;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

Status ExpectRank(InferenceContext* c, int input, int rank) {
  ShapeHandle unused;
  return errors::WithContext(c->WithRank(c->input(input), rank, &unused), "input ", input);
}

ShapeHandle DeclaredElementShape(InferenceContext* c) {
  const HandleData* data = c->input_handle_shapes_and_types(0);
  return data == nullptr ? c->UnknownShape() : data->front().shape;
}

Status ShapeAttr(InferenceContext* c, std::string_view name, ShapeHandle* shape) {
  return c->MakeShapeFromPartialTensorShape(c->attrs().at(name).shape(), shape);
}

void SetHandleAndFlow(InferenceContext* c) {
  c->set_output(0, c->Vector(2));
  if (c->num_outputs() > 1) c->set_output(1, c->Scalar());
}

Status ArrayShape(InferenceContext* c) {
  TF_RETURN_IF_ERROR(ExpectRank(c, 0, 0));
  SetHandleAndFlow(c);
  ShapeHandle element;
  TF_RETURN_IF_ERROR(ShapeAttr(c, "element_shape", &element));
  c->set_output_handle_shapes_and_types(0, {{element, c->attrs().at("dtype").type()}});
  return OkStatus();
}

Status GradShape(InferenceContext* c) {
  SetHandleAndFlow(c);
  const HandleData* data = c->input_handle_shapes_and_types(0);
  if (data == nullptr) return OkStatus();
  ShapeHandle element = data->front().shape;
  if (c->num_inputs() > 2) {
    ShapeHandle prefix;
    TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(2, &prefix));
    TF_RETURN_IF_ERROR(c->Concatenate(prefix, element, &element));
  }
  c->set_output_handle_shapes_and_types(0, {{element, data->front().dtype}});
  return OkStatus();
}

// The ops that write hand on their last input, the flow.
Status FlowShape(InferenceContext* c) {
  c->set_output(0, c->input(c->num_inputs() - 1));
  return OkStatus();
}

Status StackedShape(InferenceContext* c, ShapeHandle count) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(ShapeAttr(c, "element_shape", &shape));
  TF_RETURN_IF_ERROR(c->Merge(shape, DeclaredElementShape(c), &shape));
  TF_RETURN_IF_ERROR(c->WithRank(count, 1, &count));
  TF_RETURN_IF_ERROR(c->Concatenate(count, shape, &shape));
  c->set_output(0, shape);
  return OkStatus();
}

template <int kVersion>
void Handle(OpDefBuilder& op) {
  constexpr const char* kSpecs[] = {"handle: Ref(string)", "handle: string", "handle: resource"};
  op.Input(kSpecs[kVersion - 1]);
  if (kVersion == 2) op.Trait(trait::TakesStringHandle());
}

// The GraphDef versions that retired the first and the second forms.
template <int kGraphDefVersion>
void Superseded(OpDefBuilder& op) {
  op.Deprecated(kGraphDefVersion, "use the V3 ops of TensorArray");
}

void ArraySignature(OpDefBuilder& op) {
  op.Input("size: int32").Attr("dtype: type").SetIsStateful().SetShapeFn(ArrayShape);
}

void ArrayOptions(OpDefBuilder& op) {
  op.Attr("element_shape: shape = { unknown_rank: true }")
      .Attr("dynamic_size: bool = false")
      .Attr("clear_after_read: bool = true");
}

REGISTER_OP("TensorArray")
    .Apply(ArraySignature)
    .Output("handle: Ref(string)")
    .Attr("dynamic_size: bool = false")
    .Attr("clear_after_read: bool = true")
    .Attr("tensor_array_name: string = ''")
    .Attr("element_shape: shape = { unknown_rank: true }")
    .Apply(Superseded<16>);
REGISTER_OP("TensorArrayV2")
    .Apply(ArraySignature)
    .Output("handle: string")
    .Apply(ArrayOptions)
    .Attr("tensor_array_name: string = ''")
    .Apply(Superseded<26>);
REGISTER_OP("TensorArrayV3")
    .Apply(ArraySignature)
    .Output("handle: resource")
    .Output("flow: float")
    .Apply(ArrayOptions)
    .Attr("identical_element_shapes: bool = false")
    .Attr("tensor_array_name: string = ''");

void Grad(OpDefBuilder& op) {
  op.Input("flow_in: float").Attr("source: string").SetIsStateful().SetShapeFn(GradShape);
}

REGISTER_OP("TensorArrayGrad")
    .Apply(Handle<2>)
    .Apply(Grad)
    .Output("grad_handle: Ref(string)")
    .Apply(Superseded<16>);
REGISTER_OP("TensorArrayGradV2")
    .Apply(Handle<2>)
    .Apply(Grad)
    .Output("grad_handle: string")
    .Apply(Superseded<26>);
REGISTER_OP("TensorArrayGradV3")
    .Apply(Handle<3>)
    .Apply(Grad)
    .Output("grad_handle: resource")
    .Output("flow_out: float");
REGISTER_OP("TensorArrayGradWithShape")
    .Apply(Handle<3>)
    .Apply(Grad)
    .Input("shape_to_prepend: int32")
    .Output("grad_handle: resource")
    .Output("flow_out: float");

void Writes(OpDefBuilder& op) {
  op.Input("flow_in: float").Output("flow_out: float").Attr("T: type").SetShapeFn(FlowShape);
}

void Write(OpDefBuilder& op) {
  op.Input("index: int32").Input("value: T").Apply(Writes).Trait(trait::Stores{2});
}

REGISTER_OP("TensorArrayWrite").Apply(Handle<1>).Apply(Write).Apply(Superseded<16>);
REGISTER_OP("TensorArrayWriteV2").Apply(Handle<2>).Apply(Write).Apply(Superseded<26>);
REGISTER_OP("TensorArrayWriteV3").Apply(Handle<3>).Apply(Write);

void Scatter(OpDefBuilder& op) {
  op.Input("indices: int32").Input("value: T").Apply(Writes).Trait(trait::Stores{2});
}

REGISTER_OP("TensorArrayScatter").Apply(Handle<1>).Apply(Scatter).Apply(Superseded<19>);
REGISTER_OP("TensorArrayScatterV2").Apply(Handle<2>).Apply(Scatter).Apply(Superseded<26>);
REGISTER_OP("TensorArrayScatterV3").Apply(Handle<3>).Apply(Scatter);
REGISTER_OP("TensorArrayUnpack")
    .Apply(Handle<1>)
    .Input("value: T")
    .Apply(Writes)
    .Apply(Superseded<20>);

void Split(OpDefBuilder& op) { op.Input("value: T").Input("lengths: int64").Apply(Writes); }

REGISTER_OP("TensorArraySplit").Apply(Handle<1>).Apply(Split).Apply(Superseded<16>);
REGISTER_OP("TensorArraySplitV2").Apply(Handle<2>).Apply(Split).Apply(Superseded<26>);
REGISTER_OP("TensorArraySplitV3").Apply(Handle<3>).Apply(Split);

void Reads(OpDefBuilder& op) {
  op.Input("flow_in: float").Output("value: dtype").Attr("dtype: type");
}

void Read(OpDefBuilder& op) {
  op.Input("index: int32")
      .Apply(Reads)
      .Trait(trait::PassesOn{{0, 2}})
      .SetShapeFn([](InferenceContext* c) {
        c->set_output(0, DeclaredElementShape(c));
        return ExpectRank(c, 1, 0);
      });
}

REGISTER_OP("TensorArrayRead").Apply(Handle<1>).Apply(Read).Apply(Superseded<16>);
REGISTER_OP("TensorArrayReadV2").Apply(Handle<2>).Apply(Read).Apply(Superseded<26>);
REGISTER_OP("TensorArrayReadV3").Apply(Handle<3>).Apply(Read);

void Gather(OpDefBuilder& op) {
  op.Input("indices: int32")
      .Apply(Reads)
      .Attr("element_shape: shape = { unknown_rank: true }")
      .Trait(trait::PassesOn{{0, 2}})
      .SetShapeFn([](InferenceContext* c) { return StackedShape(c, c->input(1)); });
}

REGISTER_OP("TensorArrayGather").Apply(Handle<1>).Apply(Gather).Apply(Superseded<16>);
REGISTER_OP("TensorArrayGatherV2").Apply(Handle<2>).Apply(Gather).Apply(Superseded<26>);
REGISTER_OP("TensorArrayGatherV3").Apply(Handle<3>).Apply(Gather);
REGISTER_OP("TensorArrayPack")
    .Apply(Handle<1>)
    .Apply(Reads)
    .Attr("element_shape: shape = { unknown_rank: true }")
    .Apply(Superseded<16>)
    .SetShapeFn([](InferenceContext* c) { return StackedShape(c, c->UnknownShape()); });

void Concat(OpDefBuilder& op) {
  op.Apply(Reads)
      .Output("lengths: int64")
      .Attr("element_shape_except0: shape = { unknown_rank: true }")
      .SetShapeFn([](InferenceContext* c) {
        const ShapeHandle vector = c->UnknownShapeOfRank(1);
        ShapeHandle shape;
        TF_RETURN_IF_ERROR(ShapeAttr(c, "element_shape_except0", &shape));
        TF_RETURN_IF_ERROR(c->Concatenate(vector, shape, &shape));
        c->set_output(0, shape);
        c->set_output(1, c->UnknownShapeOfRank(1));
        return OkStatus();
      });
}

REGISTER_OP("TensorArrayConcat").Apply(Handle<1>).Apply(Concat).Apply(Superseded<16>);
REGISTER_OP("TensorArrayConcatV2").Apply(Handle<2>).Apply(Concat);
REGISTER_OP("TensorArrayConcatV3").Apply(Handle<3>).Apply(Concat);

void Size(OpDefBuilder& op) {
  op.Input("flow_in: float").Output("size: int32").SetShapeFn(shape_inference::ScalarShape);
}

REGISTER_OP("TensorArraySize").Apply(Handle<1>).Apply(Size).Apply(Superseded<16>);
REGISTER_OP("TensorArraySizeV2").Apply(Handle<2>).Apply(Size).Apply(Superseded<26>);
REGISTER_OP("TensorArraySizeV3").Apply(Handle<3>).Apply(Size);

void Close(OpDefBuilder& op) { op.SetShapeFn(shape_inference::NoOutputs); }

REGISTER_OP("TensorArrayClose").Apply(Handle<1>).Apply(Close).Apply(Superseded<16>);
REGISTER_OP("TensorArrayCloseV2").Apply(Handle<2>).Apply(Close).Apply(Superseded<26>);
REGISTER_OP("TensorArrayCloseV3").Apply(Handle<3>).Apply(Close);

}  // namespace
}  // namespace graphrun
