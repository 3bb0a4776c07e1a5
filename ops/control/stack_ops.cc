// Stacks, on which the gradient of a v1 loop keeps the values of each iteration.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::NoOutputs;
using shape_inference::UnknownShape;

void StackSignature(OpDefBuilder& op) {
  op.Attr("elem_type: type")
      .Attr("stack_name: string = ''")
      .SetIsStateful()
      .SetShapeFn([](InferenceContext* c) {
        c->set_output(0, c->Vector(2));
        return OkStatus();
      });
}

void PushSignature(OpDefBuilder& op) {
  op.Input("elem: T")
      .Output("output: T")
      .Attr("T: type")
      .Attr("swap_memory: bool = false")
      .Trait(trait::Stores{1})
      .SetShapeFn([](InferenceContext* c) {
        c->ForwardInput(1, 0);
        return OkStatus();
      });
}

void PopSignature(OpDefBuilder& op) {
  op.Output("elem: elem_type").Attr("elem_type: type").SetShapeFn(UnknownShape);
}

REGISTER_OP("Stack").Output("handle: Ref(string)").Apply(StackSignature);
REGISTER_OP("StackPush").Input("handle: Ref(string)").Apply(PushSignature);
REGISTER_OP("StackPop").Input("handle: Ref(string)").Apply(PopSignature);
REGISTER_OP("StackClose").Input("handle: Ref(string)").SetShapeFn(NoOutputs);

REGISTER_OP("StackV2").Input("max_size: int32").Output("handle: resource").Apply(StackSignature);
REGISTER_OP("StackPushV2").Input("handle: resource").Apply(PushSignature);
REGISTER_OP("StackPopV2").Input("handle: resource").Apply(PopSignature);
REGISTER_OP("StackCloseV2").Input("handle: resource").SetShapeFn(NoOutputs);

}  // namespace
}  // namespace graphrun
