// Ops that read a tensor's shape, or change nothing else.
#include <limits>

#include "ops/array/reshape_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;

// Says that `output` holds `sizes`, unless the kernel will find one too large for its dtype.
void SetOutputSizes(InferenceContext* c, int output, absl::Span<const DimensionHandle> sizes) {
  for (const DimensionHandle size : sizes) {
    const bool is_narrow = c->node().output_types[output] == DT_INT32;
    if (is_narrow && size.value() > std::numeric_limits<int32>::max()) return;
  }
  c->set_output_partial_value(output, {sizes.begin(), sizes.end()});
}

Status InferShapeOfEachInput(InferenceContext* c) {
  for (int i = 0; i < c->num_inputs(); ++i) {
    c->set_output(i, c->Vector(c->input(i).rank()));
    if (c->RankKnown(c->input(i))) SetOutputSizes(c, i, c->input(i).dims());
  }
  return OkStatus();
}

}  // namespace

REGISTER_OP("Shape")
    .Input("input: T")
    .Output("output: out_type")
    .Attr("T: type")
    .Attr("out_type: {int32, int64} = DT_INT32")
    .Trait(trait::ReadsShapesOnly{})
    .SetShapeFn(InferShapeOfEachInput);

REGISTER_OP("ShapeN")
    .Input("input: N * T")
    .Output("output: N * out_type")
    .Attr("N: int >= 1")
    .Attr("T: type")
    .Attr("out_type: {int32, int64} = DT_INT32")
    .Trait(trait::ReadsShapesOnly{})
    .SetShapeFn(InferShapeOfEachInput);

REGISTER_OP("Size")
    .Input("input: T")
    .Output("output: out_type")
    .Attr("T: type")
    .Attr("out_type: {int32, int64} = DT_INT32")
    .Trait(trait::ReadsShapesOnly{})
    .SetShapeFn([](InferenceContext* c) {
      c->set_output(0, c->Scalar());
      SetOutputSizes(c, 0, {c->NumElements(c->input(0))});
      return OkStatus();
    });

REGISTER_OP("Rank")
    .Input("input: T")
    .Output("output: int32")
    .Attr("T: type")
    .Trait(trait::ReadsShapesOnly{})
    .SetShapeFn([](InferenceContext* c) {
      c->set_output(0, c->Scalar());
      SetOutputSizes(c, 0, {c->MakeDim(c->input(0).rank())});
      return OkStatus();
    });

REGISTER_OP("Reshape")
    .Input("tensor: T")
    .Input("shape: Tshape")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tshape: {int32, int64} = DT_INT32")
    .MovesElementsOf("tensor")
    .Trait(trait::Reshapes{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ReshapeShape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("ExpandDims")
    .Input("input: T")
    .Input("dim: Tdim")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tdim: {int32, int64} = DT_INT32")
    .MovesElementsOf("input")
    .Trait(trait::Reshapes{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ExpandDimsShape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("Squeeze")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: type")
    .Attr("squeeze_dims: list(int) >= 0 = []")
    .MovesElementsOf("input")
    .Trait(trait::Reshapes{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SqueezeShape(c.shape(0), c.attr("squeeze_dims").ints());
    }));

}  // namespace graphrun
