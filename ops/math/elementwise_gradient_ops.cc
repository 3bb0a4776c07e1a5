// Ops that carry a gradient back through an element-wise function, a bias or a broadcast.
#include <algorithm>

#include "ops/math/elementwise_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;

void FromFeatures(OpDefBuilder& op) {
  op.Input("gradients: T").Input("features: T").Output("backprops: T");
  op.SetShapeFn(shape_inference::MergeBothInputsShapeFn);
}

void FromOutputs(OpDefBuilder& op) {
  op.Input("gradients: T").Input("outputs: T").Output("backprops: T");
  op.SetShapeFn(shape_inference::MergeBothInputsShapeFn);
}

void FromResult(OpDefBuilder& op) {
  op.Input("y: T").Input("dy: T").Output("z: T");
  op.Attr("T: {bfloat16, half, float, double, complex64, complex128}");
  op.SetShapeFn(shape_inference::MergeBothInputsShapeFn);
}

REGISTER_OP("ReluGrad").Apply(FromFeatures).Attr("T: realnumbertype");
REGISTER_OP("Relu6Grad").Apply(FromFeatures).Attr("T: realnumbertype");
REGISTER_OP("LeakyReluGrad")
    .Apply(FromFeatures)
    .Attr("alpha: float = 0.2")
    .Attr("T: {half, bfloat16, float, double} = DT_FLOAT");
// Only old releases allowed integers for these three.
REGISTER_OP("SoftplusGrad").Apply(FromFeatures).Attr("T: realnumbertype");
REGISTER_OP("SoftsignGrad").Apply(FromFeatures).Attr("T: realnumbertype");
REGISTER_OP("EluGrad").Apply(FromOutputs).Attr("T: realnumbertype");

REGISTER_OP("SeluGrad").Apply(FromOutputs).Attr("T: {half, bfloat16, float, double}");
REGISTER_OP("TanhGrad").Apply(FromResult);
REGISTER_OP("SigmoidGrad").Apply(FromResult);
REGISTER_OP("SqrtGrad").Apply(FromResult);
REGISTER_OP("RsqrtGrad").Apply(FromResult);
REGISTER_OP("ReciprocalGrad").Apply(FromResult);
REGISTER_OP("InvGrad").Apply(FromResult);

REGISTER_OP("BiasAddGrad")
    .Input("out_backprop: T")
    .Output("output: T")
    .Attr("T: numbertype")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .SetShapeFn([](InferenceContext* c) -> Status {
      int axis = 0;
      if (c->RankKnown(c->input(0))) {
        TF_ASSIGN_OR_RETURN(axis, BiasAxis(c->input_shape(0).dim_sizes(), {kUnknownDim},
                                           BiasIsChannelsFirst(c->node())));
      }
      c->set_output(0, c->Vector(c->Dim(c->input(0), axis)));
      return OkStatus();
    });

// The rank that two shapes broadcast to, which may be unknown.
StatusOr<int64_t> JointRank(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(c.shape(0).Expect("s0", {kUnknownDim}));
  TF_RETURN_IF_ERROR(c.shape(1).Expect("s1", {kUnknownDim}));
  if (!IsKnownSize(c.shape(0)[0]) || !IsKnownSize(c.shape(1)[0])) return kUnknownDim;
  return std::max(c.shape(0)[0], c.shape(1)[0]);
}

REGISTER_OP("BroadcastArgs")
    .Input("s0: T")
    .Input("s1: T")
    .Output("r0: T")
    .Attr("T: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const int64_t rank, JointRank(c));
      return SymbolicShape(Dims{rank});
    }));

REGISTER_OP("BroadcastGradientArgs")
    .Input("s0: T")
    .Input("s1: T")
    .Output("r0: T")
    .Output("r1: T")
    .Attr("T: {int32, int64} = DT_INT32")
    .SetShapeFn([](InferenceContext* c) {
      for (const int output : {0, 1}) c->set_output(output, c->UnknownShapeOfRank(1));
      SymbolicContext symbolic(c);
      return Status(JointRank(symbolic).status());
    });

}  // namespace
}  // namespace graphrun
