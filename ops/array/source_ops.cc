// Where values enter a graph.
#include "runtime/graph/dependencies.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

Status PlaceholderShape(InferenceContext* c) {
  c->set_output_shape(0, DeclaredShape(c->node(), c->graph_def_version()));
  return OkStatus();
}

REGISTER_OP("Const")
    .Output("output: dtype")
    .Attr("value: tensor")
    .Attr("dtype: type")
    .SetShapeFn([](InferenceContext* c) {
      c->set_output_shape(0, c->attrs().at("value").tensor().shape());
      return OkStatus();
    });

REGISTER_OP("Placeholder")
    .Output("output: dtype")
    .Attr("dtype: type")
    .Attr("shape: shape = { unknown_rank: true }")
    .Trait(trait::Placeholder{})
    .SetShapeFn(PlaceholderShape);

REGISTER_OP("PlaceholderV2")
    .Output("output: dtype")
    .Attr("dtype: type")
    .Attr("shape: shape")
    .Deprecated(23, "use Placeholder")
    .Trait(trait::Placeholder{})
    .SetShapeFn(PlaceholderShape);

REGISTER_OP("PlaceholderWithDefault")
    .Input("input: dtype")
    .Output("output: dtype")
    .Attr("dtype: type")
    .Attr("shape: shape")
    .Trait(trait::Placeholder{})
    .Trait(trait::PassesOn{})
    .SetShapeFn([](InferenceContext* c) {
      // A feed may have any shape that fits the declared one, so the default only has to fit too.
      TF_RETURN_IF_ERROR(PlaceholderShape(c));
      ShapeHandle unused;
      return c->Merge(c->input(0), c->output(0), &unused);
    });

}  // namespace
}  // namespace graphrun
