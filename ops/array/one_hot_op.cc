// OneHot, which turns each index into a row that marks it.
#include "ops/array/one_hot_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

REGISTER_OP("OneHot")
    .Input("indices: TI")
    .Input("depth: int32")
    .Input("on_value: T")
    .Input("off_value: T")
    .Output("output: T")
    .Attr("axis: int = -1")
    .Attr("T: type")
    .Attr("TI: {uint8, int8, int32, int64} = DT_INT64")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return OneHotShape(c.shape(0), c.operand(1), c.shape(2), c.shape(3), c.attr("axis").i());
    }));

}  // namespace
}  // namespace graphrun
