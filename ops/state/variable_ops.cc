// Ref variables.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;

REGISTER_OP("Variable")
    .Output("ref: Ref(dtype)")
    .Attr("shape: shape")
    .Attr("dtype: type")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .SetIsStateful()
    .Trait(trait::DeclaresVariable{})
    .SetShapeFn([](InferenceContext* c) {
      // This first version wrote an unknown shape as a scalar's.
      if (c->attrs().at("shape").shape().dims() == 0) return shape_inference::UnknownShape(c);
      return shape_inference::ExplicitShape(c);
    });

REGISTER_OP("VariableV2")
    .Output("ref: Ref(dtype)")
    .Attr("shape: shape")
    .Attr("dtype: type")
    .Attr("container: string = ''")
    .Attr("shared_name: string = ''")
    .SetIsStateful()
    .Trait(trait::DeclaresVariable{})
    .SetShapeFn(shape_inference::ExplicitShape);

REGISTER_OP("Assign")
    .Input("ref: Ref(T)")
    .Input("value: T")
    .Output("output_ref: Ref(T)")
    .Attr("T: type")
    .Attr("validate_shape: bool = true")
    .Attr("use_locking: bool = true")
    .SetAllowsUninitializedInput()
    .Trait(trait::Initializes{})
    .SetShapeFn([](InferenceContext* c) {
      if (c->attrs().at("validate_shape").b()) return shape_inference::MergeBothInputsShapeFn(c);
      c->set_output(0, c->input(1));
      return OkStatus();
    });

void UpdatesRef(OpDefBuilder& op) {
  op.Input("ref: Ref(T)")
      .Input("value: T")
      .Output("output_ref: Ref(T)")
      .Attr("T: numbertype")
      .Attr("use_locking: bool = false")
      .SetShapeFn(shape_inference::MergeBothInputsShapeFn);
}

REGISTER_OP("AssignAdd").Apply(UpdatesRef);
REGISTER_OP("AssignSub").Apply(UpdatesRef);

REGISTER_OP("IsVariableInitialized")
    .Input("ref: Ref(dtype)")
    .Output("is_initialized: bool")
    .Attr("dtype: type")
    .SetAllowsUninitializedInput()
    .Trait(trait::ReadsVariable{})
    .Trait(trait::Upkeep{})
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("CountUpTo")
    .Input("ref: Ref(T)")
    .Output("output: T")
    .Attr("limit: int")
    .Attr("T: {int32, int64}")
    .SetShapeFn([](InferenceContext* c) { return shape_inference::UnchangedShapeWithRank(c, 0); });

REGISTER_OP("TemporaryVariable")
    .Output("ref: Ref(dtype)")
    .Attr("shape: shape")
    .Attr("dtype: type")
    .Attr("var_name: string = ''")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ExplicitShape);

REGISTER_OP("DestroyTemporaryVariable")
    .Input("ref: Ref(T)")
    .Output("value: T")
    .Attr("T: type")
    .Attr("var_name: string")
    .SetShapeFn(shape_inference::UnchangedShape);

}  // namespace
}  // namespace graphrun
