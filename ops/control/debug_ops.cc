// Ops that check or show values, or tell the time.
#include "ops/shape_algebra.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {

REGISTER_OP("Assert")
    .Input("condition: bool")
    .Input("data: T")
    .Trait(trait::ChecksCondition{})
    .Attr("T: list(type)")
    .Attr("summarize: int = 3")
    .SetIsStateful()
    .SetShapeFn(shape_inference::NoOutputs);

REGISTER_OP("Print")
    .Input("input: T")
    .Input("data: U")
    .Output("output: T")
    .Attr("T: type")
    .Attr("U: list(type) >= 0")
    .Attr("message: string = ''")
    .Attr("first_n: int = -1")
    .Attr("summarize: int = 3")
    .SetIsStateful()
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("PrintV2")
    .Input("input: string")
    .Attr("output_stream: string = 'stderr'")
    .Attr("end: string = '\\n'")
    .SetIsStateful()
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      return SymbolicContext(c).shape(0).Expect("input", {});
    });

REGISTER_OP("Timestamp")
    .Output("ts: double")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("StringFormat")
    .Input("inputs: T")
    .Output("output: string")
    .Attr("T: list(type) >= 0")
    .Attr("template: string = '%s'")
    .Attr("placeholder: string = '%s'")
    .Attr("summarize: int = 3")
    .SetShapeFn(shape_inference::ScalarShape);

REGISTER_OP("CheckNumerics")
    .Input("tensor: T")
    .Output("output: T")
    .Attr("T: {bfloat16, half, float, double}")
    .Attr("message: string")
    .SetIsStateful()
    .Trait(trait::PassesOn{})
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("CheckNumericsV2")
    .Input("tensor: T")
    .Output("output: T")
    .Attr("T: {bfloat16, half, float, double}")
    .Attr("message: string")
    .SetIsStateful()
    .Trait(trait::PassesOn{})
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("EnsureShape")
    .Input("input: T")
    .Output("output: T")
    .Attr("shape: shape")
    .Attr("T: type")
    .Trait(trait::PassesOn{})
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      const PartialTensorShape& wanted = c.attr("shape").shape();
      if (wanted.unknown_rank()) return c.shape(0);
      const DimsView sizes = wanted.dim_sizes();
      return MergeShapes("input", c.shape(0), Dims(sizes.begin(), sizes.end()));
    }));

}  // namespace graphrun
