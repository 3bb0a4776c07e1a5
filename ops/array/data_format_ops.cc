// Ops that carry axes, sizes and paddings from one layout of images to another.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"

namespace graphrun {
namespace {

void DataFormatSignature(OpDefBuilder& op) {
  op.Input("x: T")
      .Output("y: T")
      .Attr("T: {int32, int64} = DT_INT32")
      .Attr("src_format: string = 'NHWC'")
      .Attr("dst_format: string = 'NCHW'")
      .SetShapeFn(shape_inference::UnchangedShape);
}

REGISTER_OP("DataFormatDimMap").Apply(DataFormatSignature);
REGISTER_OP("DataFormatVecPermute").Apply(DataFormatSignature);

}  // namespace
}  // namespace graphrun
