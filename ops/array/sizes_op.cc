// What shape arithmetic becomes: a small tensor whose elements are formulas in the inputs' sizes.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/size_formulas.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {
namespace {

Status InferSizes(shape_inference::InferenceContext* c) {
  TF_RETURN_IF_ERROR(shape_inference::ExplicitShape(c));
  const DimsView axes = c->attrs().at("axes").ints();
  Dims arguments;
  for (int i = 0; i < c->num_inputs(); ++i) {
    arguments.push_back(c->Dim(c->input(i), axes.at(i)).expression());
  }
  const Dims elements = RestoreSizeFormulas(c->attrs().at("code").ints(), arguments, &c->algebra());
  c->set_output_partial_value(0, shape_inference::PartialValue(elements.begin(), elements.end()));
  return OkStatus();
}

// `code` is that of size_formulas.h. Its arguments are the size of each input along its axis.
// Elements wrap around as arithmetic does, unless they are sizes that Shape would refuse.
REGISTER_OP("_Sizes")
    .Input("inputs: T")
    .Output("output: dtype")
    .Attr("T: list(type)")
    .Attr("axes: list(int)")
    .Attr("code: list(int)")
    .Attr("shape: shape")
    .Attr("dtype: {int32, int64, bool}")
    .Attr("refuses_overflow: bool = false")
    .SetIsInternal()
    .Trait(trait::FollowsFeedShapes{})
    .SetShapeFn(InferSizes);

}  // namespace
}  // namespace graphrun
