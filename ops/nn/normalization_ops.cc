// Ops that scale each element by statistics of its neighbours.
#include "ops/nn/normalization_shapes.h"
#include "runtime/registry/op.h"
#include "runtime/registry/op_forms.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

Status SoftmaxShape(InferenceContext* c) {
  c->set_output(0, c->input(0));
  return CheckSoftmaxShape(c->input_shape(0));
}

REGISTER_OP("Softmax")
    .Input("logits: T")
    .Output("softmax: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Trait(trait::GivesProbabilities{})
    .SetShapeFn(SoftmaxShape);

REGISTER_OP("LogSoftmax")
    .Input("logits: T")
    .Output("logsoftmax: T")
    .Attr("T: {half, bfloat16, float, double}")
    .SetShapeFn(SoftmaxShape);

// Every input has the shape of the output.
Status LrnShape(InferenceContext* c) {
  ShapeHandle shape = c->input(0);
  for (int i = 1; i < c->num_inputs(); ++i)
    TF_RETURN_IF_ERROR(c->Merge(shape, c->input(i), &shape));
  c->set_output(0, c->RankKnown(shape) ? shape : c->UnknownShapeOfRank(4));
  return CheckLrnShape(shape.ToPartialShape());
}

void LrnSignature(OpDefBuilder& op) {
  op.Output("output: T")
      .Attr("depth_radius: int = 5")
      .Attr("bias: float = 1.0")
      .Attr("alpha: float = 1.0")
      .Attr("beta: float = 0.5")
      .Attr("T: {half, bfloat16, float} = DT_FLOAT")
      .SetShapeFn(LrnShape);
}

REGISTER_OP("LRN").Input("input: T").Apply(LrnSignature);

REGISTER_OP("LRNGrad")
    .Input("input_grads: T")
    .Input("input_image: T")
    .Input("output_image: T")
    .Apply(LrnSignature);

// The size of reserve_space_3 is up to the kernel.
Status FusedBatchNormShape(InferenceContext* c) {
  const BatchNormSpec spec(c->attrs());
  TF_RETURN_IF_ERROR(spec.CheckX(c->input_shape(0)));
  ShapeHandle y;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), spec.rank, &y));
  DimensionHandle channels = c->Dim(y, spec.channel_axis);
  for (int i = BatchNormSpec::kScale; i < BatchNormSpec::kInputCount; ++i) {
    TF_RETURN_IF_ERROR(spec.CheckVector(i, c->input_shape(i), channels.value()));
    if (spec.Uses(i)) TF_RETURN_IF_ERROR(c->Merge(channels, c->Dim(c->input(i), 0), &channels));
  }
  TF_RETURN_IF_ERROR(c->ReplaceDim(y, spec.channel_axis, channels, &y));
  c->set_output(0, y);
  for (int i = 1; i <= 4; ++i) c->set_output(i, c->Vector(channels));
  return OkStatus();
}

// Old releases allowed T to be any number, and had a kernel for float alone.
REGISTER_OP("FusedBatchNorm")
    .Input("x: T")
    .Input("scale: T")
    .Input("offset: T")
    .Input("mean: T")
    .Input("variance: T")
    .Output("y: T")
    .Output("batch_mean: T")
    .Output("batch_variance: T")
    .Output("reserve_space_1: T")
    .Output("reserve_space_2: T")
    .Attr("T: numbertype")
    .Attr("epsilon: float = 0.0001")
    .Attr("exponential_avg_factor: float = 1.0")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Attr("is_training: bool = true")
    .Trait(trait::NormalizesBatch{})
    .SetShapeFn(FusedBatchNormShape);

// From version 2 on, the statistics have a type of their own.
void MixedBatchNormSignature(OpDefBuilder& op) {
  op.Input("x: T")
      .Input("scale: U")
      .Input("offset: U")
      .Input("mean: U")
      .Input("variance: U")
      .Output("y: T")
      .Output("batch_mean: U")
      .Output("batch_variance: U")
      .Output("reserve_space_1: U")
      .Output("reserve_space_2: U")
      .Attr("T: {half, bfloat16, float}")
      .Attr("epsilon: float = 0.0001")
      .Attr("exponential_avg_factor: float = 1.0")
      .Attr("is_training: bool = true")
      .Trait(trait::NormalizesBatch{})
      .SetShapeFn(FusedBatchNormShape);
}

REGISTER_OP("FusedBatchNormV2")
    .Apply(MixedBatchNormSignature)
    .Attr("U: {float}")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'");

REGISTER_OP("FusedBatchNormV3")
    .Apply(MixedBatchNormSignature)
    .Output("reserve_space_3: U")
    .Attr("U: {bfloat16, float}")
    .Attr("data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'");

}  // namespace
}  // namespace graphrun
