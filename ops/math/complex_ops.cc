// Ops that make complex numbers or take them apart.
#include "ops/each_element_trait.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

REGISTER_OP("Complex")
    .Input("real: T")
    .Input("imag: T")
    .Output("out: Tout")
    .Attr("T: {float, double} = DT_FLOAT")
    .Attr("Tout: {complex64, complex128} = DT_COMPLEX64")
    .Trait(trait::ActsOnEachElement{})
    .SetShapeFn(shape_inference::BroadcastBinaryOpShapeFn);

REGISTER_OP("Conj")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: {complex64, complex128, variant} = DT_COMPLEX64")
    .Trait(trait::ActsOnEachElement{})
    .SetShapeFn(shape_inference::UnchangedShape);

void ComplexToReal(OpDefBuilder& op) {
  op.Attr("T: {complex64, complex128} = DT_COMPLEX64")
      .Attr("Tout: {float, double} = DT_FLOAT")
      .Trait(trait::ActsOnEachElement{})
      .SetShapeFn(shape_inference::UnchangedShape);
}

REGISTER_OP("Real").Input("input: T").Output("output: Tout").Apply(ComplexToReal);
REGISTER_OP("Imag").Input("input: T").Output("output: Tout").Apply(ComplexToReal);
REGISTER_OP("Angle").Input("input: T").Output("output: Tout").Apply(ComplexToReal);
REGISTER_OP("ComplexAbs").Input("x: T").Output("y: Tout").Apply(ComplexToReal);

}  // namespace
}  // namespace graphrun
