// The gradients of batch normalisation, and the op's first form, which has fixed statistics.
#include "ops/nn/batch_norm_gradient_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;

// Output 0 is an image, the next `kVectors` have an element for each channel, and the rest none.
template <int kVectors>
Status ImageAndVectors(InferenceContext* context) {
  SymbolicContext c(context);
  const BatchNormLayout layout(context->node());
  TF_ASSIGN_OR_RETURN(const SymbolicShape image,
                      layout.CheckShapes([&](int input) { return c.shape(input); }));
  c.SetOutput(0, image);
  for (int i = 1; i < c.num_outputs(); ++i) {
    c.SetOutput(i, Dims{i <= kVectors ? image[layout.channel_axis] : 0});
  }
  return OkStatus();
}

void GlobalNormalization(OpDefBuilder& op) {
  op.Attr("T: numbertype")
      .Attr("variance_epsilon: float")
      .Attr("scale_after_normalization: bool")
      .Deprecated(9, "use FusedBatchNorm")
      .SetShapeFn(ImageAndVectors<4>);
}

REGISTER_OP("BatchNormWithGlobalNormalization")
    .Input("t: T")
    .Input("m: T")
    .Input("v: T")
    .Input("beta: T")
    .Input("gamma: T")
    .Output("result: T")
    .Apply(GlobalNormalization);

REGISTER_OP("BatchNormWithGlobalNormalizationGrad")
    .Input("t: T")
    .Input("m: T")
    .Input("v: T")
    .Input("gamma: T")
    .Input("backprop: T")
    .Output("dx: T")
    .Output("dm: T")
    .Output("dv: T")
    .Output("db: T")
    .Output("dg: T")
    .Apply(GlobalNormalization);

REGISTER_OP("FusedBatchNormGrad")
    .Input("y_backprop: T")
    .Input("x: T")
    .Input("scale: T")
    .Input("reserve_space_1: T")
    .Input("reserve_space_2: T")
    .Output("x_backprop: T")
    .Output("scale_backprop: T")
    .Output("offset_backprop: T")
    .Output("reserve_space_3: T")
    .Output("reserve_space_4: T")
    .Attr("T: numbertype")  // As in TensorFlow 1.1.
    .Attr("epsilon: float = 0.0001")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Attr("is_training: bool = true")
    .SetShapeFn(ImageAndVectors<2>);

// From version 2 on, the statistics have a type of their own.
void MixedGradientSignature(OpDefBuilder& op) {
  op.Input("y_backprop: T")
      .Input("x: T")
      .Input("scale: float")
      .Input("reserve_space_1: U")
      .Input("reserve_space_2: U")
      .Output("x_backprop: T")
      .Output("scale_backprop: U")
      .Output("offset_backprop: U")
      .Attr("T: {half, bfloat16, float}")
      .Attr("U: {float}")
      .Attr("epsilon: float = 0.0001")
      .SetShapeFn(ImageAndVectors<2>);
}

REGISTER_OP("FusedBatchNormGradV2")
    .Apply(MixedGradientSignature)
    .Output("reserve_space_3: U")
    .Output("reserve_space_4: U")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Attr("is_training: bool = true");

REGISTER_OP("FusedBatchNormGradV3")
    .Apply(MixedGradientSignature)
    .Input("reserve_space_3: U")
    .Output("reserve_space_4: U")
    .Output("reserve_space_5: U")
    .Attr("data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'")
    .Attr("is_training: bool = true");

}  // namespace
}  // namespace graphrun
