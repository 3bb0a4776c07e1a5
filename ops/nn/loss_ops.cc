// Losses. The cross entropies also give their gradient with respect to the logits.
#include "ops/nn/loss_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

template <auto kShapeFn>
Status LossAndGradientShapes(shape_inference::InferenceContext* context) {
  SymbolicContext c(context);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, kShapeFn(c.shape(0), c.shape(1)));
  c.SetOutput(1, shape);
  context->set_output(0, context->Vector(context->Dim(context->output(1), 0)));
  return OkStatus();
}

REGISTER_OP("SoftmaxCrossEntropyWithLogits")
    .Input("features: T")
    .Input("labels: T")
    .Output("loss: T")
    .Output("backprop: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Trait(trait::Loss{})
    .SetShapeFn(LossAndGradientShapes<CrossEntropyShape>);

REGISTER_OP("SparseSoftmaxCrossEntropyWithLogits")
    .Input("features: T")
    .Input("labels: Tlabels")
    .Output("loss: T")
    .Output("backprop: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Attr("Tlabels: {int32, int64} = DT_INT64")
    .Trait(trait::Loss{})
    .SetShapeFn(LossAndGradientShapes<SparseCrossEntropyShape>);

REGISTER_OP("L2Loss")
    .Input("t: T")
    .Output("output: T")
    .Attr("T: numbertype")  // As in TensorFlow 1.1.
    .Trait(trait::Loss{})
    .SetShapeFn(shape_inference::ScalarShape);

}  // namespace
}  // namespace graphrun
