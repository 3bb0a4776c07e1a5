// Tensors that may be absent, held in a variant scalar. The gradient of an If passes the values of
// the branch that was taken in them.
#include "ops/dataset/dataset_parts.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/placement_traits.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ScalarShape;

REGISTER_OP("OptionalFromValue")
    .Input("components: Toutput_types")
    .Output("optional: variant")
    .Attr("Toutput_types: list(type) >= 1")
    .Trait(trait::HandsOnLists{})
    .SetShapeFn(ScalarShape);

REGISTER_OP("OptionalNone").Output("optional: variant").SetShapeFn(ScalarShape);

REGISTER_OP("OptionalHasValue")
    .Input("optional: variant")
    .Output("has_value: bool")
    .SetShapeFn(ScalarShape);

REGISTER_OP("OptionalGetValue")
    .Input("optional: variant")
    .Output("components: output_types")
    .Attr("output_types: list(type) >= 1")
    .Attr("output_shapes: list(shape) >= 1")
    .Trait(trait::HandsOnLists{})
    .SetShapeFn(datasets::DeclaredShapes);

}  // namespace
}  // namespace graphrun
