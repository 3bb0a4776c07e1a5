// Ops that fold each prefix along an axis.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"

namespace graphrun {
namespace {

constexpr char kScannedNumbers[] = "T: numbertype";
constexpr char kScannedFloats[] = "T: {bfloat16, half, float, double}";

template <const char* kTypeAttr>
void ScanSignature(OpDefBuilder& op) {
  op.Input("x: T")
      .Input("axis: Tidx")
      .Output("out: T")
      .Attr("exclusive: bool = false")
      .Attr("reverse: bool = false")
      .Attr(kTypeAttr)
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .SetShapeFn(shape_inference::UnchangedShape);
}

REGISTER_OP("Cumsum").Apply(ScanSignature<kScannedNumbers>);
REGISTER_OP("Cumprod").Apply(ScanSignature<kScannedNumbers>);
REGISTER_OP("CumulativeLogsumexp").Apply(ScanSignature<kScannedFloats>);

}  // namespace
}  // namespace graphrun
