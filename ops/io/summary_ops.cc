// Ops that make the Summary messages which TensorBoard shows.
#include "ops/gradient_terms.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

void GivesSummary(OpDefBuilder& op) {
  op.Output("summary: string").Trait(trait::Upkeep{}).SetShapeFn(shape_inference::ScalarShape);
}

REGISTER_OP("ScalarSummary")
    .Input("tags: string")
    .Input("values: T")
    .Attr("T: realnumbertype")
    .Apply(GivesSummary);

REGISTER_OP("HistogramSummary")
    .Input("tag: string")
    .Input("values: T")
    .Attr("T: realnumbertype = DT_FLOAT")
    .Apply(GivesSummary);

REGISTER_OP("MergeSummary").Input("inputs: N * string").Attr("N: int >= 1").Apply(GivesSummary);

REGISTER_GRADIENTS({"ScalarSummary", "HistogramSummary", "MergeSummary"}, nullptr);

}  // namespace
}  // namespace graphrun
