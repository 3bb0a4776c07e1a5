// Switch/Merge control flow. Enter, Exit and NextIteration have no kernels: a whole loop becomes
// one node when a plan is made.
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;
using shape_inference::UnchangedShape;

Status SwitchShape(InferenceContext* c) {
  ShapeHandle predicate;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(1), 0, &predicate));
  for (int i = 0; i < c->num_outputs(); ++i) c->ForwardInput(0, i);
  return OkStatus();
}

shape_inference::HandleData CommonHandleData(InferenceContext* c) {
  shape_inference::HandleData common;
  for (int i = 0; i < c->num_inputs(); ++i) {
    const shape_inference::HandleData* data = c->input_handle_shapes_and_types(i);
    if (data == nullptr) return {};
    if (i == 0) common = *data;
    if (data->size() != common.size()) return {};
    for (size_t j = 0; j < common.size(); ++j) {
      if (common[j].dtype != (*data)[j].dtype) return {};
      common[j].shape = c->Relax(common[j].shape, (*data)[j].shape);
    }
  }
  return common;
}

Status MergeShape(InferenceContext* c) {
  ShapeHandle shape = c->input(0);
  for (int i = 1; i < c->num_inputs(); ++i) shape = c->Relax(shape, c->input(i));
  c->set_output(0, shape);
  c->set_output_handle_shapes_and_types(0, CommonHandleData(c));
  c->set_output(1, c->Scalar());
  return OkStatus();
}

REGISTER_OP("NoOp").SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("ControlTrigger").Trait(ControlFlow::kTrigger).SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("Switch")
    .Input("data: T")
    .Input("pred: bool")
    .Output("output_false: T")
    .Output("output_true: T")
    .Attr("T: type")
    .Trait(ControlFlow::kSwitch)
    .SetShapeFn(SwitchShape);

REGISTER_OP("RefSwitch")
    .Input("data: Ref(T)")
    .Input("pred: bool")
    .Output("output_false: Ref(T)")
    .Output("output_true: Ref(T)")
    .Attr("T: type")
    .SetAllowsUninitializedInput()
    .Trait(ControlFlow::kSwitch)
    .SetShapeFn(SwitchShape);

REGISTER_OP("RefSelect")
    .Input("index: int32")
    .Input("inputs: Ref(N * T)")
    .Output("output: Ref(T)")
    .Attr("T: type")
    .Attr("N: int >= 1")
    .SetShapeFn([](InferenceContext* c) -> Status {
      ShapeHandle shape;
      TF_RETURN_IF_ERROR(errors::WithContext(c->WithRank(c->input(0), 0, &shape), "index"));
      shape = c->input(1);
      for (int i = 2; i < c->num_inputs(); ++i) shape = c->Relax(shape, c->input(i));
      c->set_output(0, shape);
      return OkStatus();
    });

// What a Case becomes when TensorFlow lowers it. The last output is the default.
REGISTER_OP("_SwitchN")
    .Input("data: T")
    .Input("output_index: int32")
    .Output("outputs: num_outs * T")
    .Attr("num_outs: int >= 1")
    .Attr("T: type")
    .Trait(ControlFlow::kSwitch)
    .SetShapeFn(SwitchShape);

REGISTER_OP("Merge")
    .Input("inputs: N * T")
    .Output("output: T")
    .Output("value_index: int32")
    .Attr("T: type")
    .Attr("N: int >= 1")
    .Trait(ControlFlow::kMerge)
    .SetShapeFn(MergeShape);

REGISTER_OP("RefMerge")
    .Input("inputs: Ref(N * T)")
    .Output("output: Ref(T)")
    .Output("value_index: int32")
    .Attr("T: type")
    .Attr("N: int >= 1")
    .Trait(ControlFlow::kMerge)
    .SetShapeFn(MergeShape);

REGISTER_OP("Enter")
    .Input("data: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("frame_name: string")
    .Attr("is_constant: bool = false")
    .Attr("parallel_iterations: int = 10")
    .Trait(ControlFlow::kEnter)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("RefEnter")
    .Input("data: Ref(T)")
    .Output("output: Ref(T)")
    .Attr("T: type")
    .Attr("frame_name: string")
    .Attr("is_constant: bool = false")
    .Attr("parallel_iterations: int = 10")
    .Trait(ControlFlow::kEnter)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("Exit")
    .Input("data: T")
    .Output("output: T")
    .Attr("T: type")
    .Trait(ControlFlow::kExit)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("RefExit")
    .Input("data: Ref(T)")
    .Output("output: Ref(T)")
    .Attr("T: type")
    .Trait(ControlFlow::kExit)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("NextIteration")
    .Input("data: T")
    .Output("output: T")
    .Attr("T: type")
    .Trait(ControlFlow::kNextIteration)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("RefNextIteration")
    .Input("data: Ref(T)")
    .Output("output: Ref(T)")
    .Attr("T: type")
    .Trait(ControlFlow::kNextIteration)
    .SetShapeFn(UnchangedShape);

REGISTER_OP("LoopCond")
    .Input("input: bool")
    .Output("output: bool")
    .SetShapeFn([](InferenceContext* c) { return shape_inference::UnchangedShapeWithRank(c, 0); });

}  // namespace
}  // namespace graphrun
