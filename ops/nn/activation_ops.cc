// The activation functions of neural networks.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

#define REGISTER_ACTIVATION_OP(name)   \
  REGISTER_OP(name)                    \
      .Input("features: T")            \
      .Output("activations: T")        \
      .Trait(trait::Elementwise{name}) \
      .SetShapeFn(shape_inference::UnchangedShape)

REGISTER_ACTIVATION_OP("Relu").Attr("T: {realnumbertype, qint8}");
REGISTER_ACTIVATION_OP("Relu6").Attr("T: realnumbertype");
REGISTER_ACTIVATION_OP("LeakyRelu")
    .Attr("alpha: float = 0.2")
    .Trait(trait::OperandInAttr{"alpha"})
    .Attr("T: {half, bfloat16, float, double} = DT_FLOAT");
REGISTER_ACTIVATION_OP("Selu").Attr("T: {half, bfloat16, float, double}");

// Today's TensorFlow allows only floating types for these three, but old releases wrote integers.
REGISTER_ACTIVATION_OP("Elu").Attr("T: realnumbertype");
REGISTER_ACTIVATION_OP("Softplus").Attr("T: realnumbertype");
REGISTER_ACTIVATION_OP("Softsign").Attr("T: realnumbertype");

}  // namespace
}  // namespace graphrun
