// Ops that hand on their inputs.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/placement_traits.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;

void IdentitySignature(OpDefBuilder& op) {
  op.Input("input: T")
      .Output("output: T")
      .Attr("T: type")
      .MovesElementsOf("input")
      .SetShapeFn(shape_inference::UnchangedShape);
}

REGISTER_OP("Identity").Apply(IdentitySignature).Trait(trait::ForwardsInputs{});
REGISTER_OP("Snapshot").Apply(IdentitySignature);
REGISTER_OP("StopGradient").Apply(IdentitySignature).Trait(trait::ForwardsInputs{});
REGISTER_OP("GuaranteeConst")
    .Apply(IdentitySignature)
    .SetIsStateful()
    .Trait(trait::ForwardsInputs{});
REGISTER_OP("PreventGradient")
    .Apply(IdentitySignature)
    .Attr("message: string = ''")
    .Trait(trait::ForwardsInputs{});

REGISTER_OP("RefIdentity")
    .Input("input: Ref(T)")
    .Output("output: Ref(T)")
    .Attr("T: type")
    .SetAllowsUninitializedInput()
    .Trait(trait::ForwardsInputs{})
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("IdentityN")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: list(type)")
    .Trait(trait::HandsOnLists{})
    .Trait(trait::ForwardsInputs{})
    .SetShapeFn([](InferenceContext* c) {
      for (int i = 0; i < c->num_inputs(); ++i) c->ForwardInput(i, i);
      return OkStatus();
    });

}  // namespace
}  // namespace graphrun
