// What FuseElementwiseOps makes of a group of element-wise nodes.
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"

namespace graphrun {
namespace {

// Values are numbered: first the inputs, and then the result of each of `ops`, of which the last is
// the output. `operands` has two numbers for each op; the second is -1 for one that takes only one.
// Max, Mean, Min and Sum reduce the last axis, and keep it; they need a `shape` that is known.
REGISTER_OP("_FusedElementwise")
    .Input("inputs: N * float")
    .Output("output: float")
    .Attr("N: int >= 1")
    .Attr(
        "ops: list({'Abs', 'Add', 'Ceil', 'Cos', 'Div', 'Elu', 'Erf', 'Erfc', 'Exp', 'Floor', "
        "'Log', 'Log1p', 'Max', 'Maximum', 'Mean', 'Min', 'Minimum', 'Mul', 'Neg', 'Pow', "
        "'Reciprocal', 'Relu', 'Relu6', 'Round', 'Rsqrt', 'Selu', 'Sigmoid', 'Sin', 'Softplus', "
        "'Sqrt', 'Square', 'SquaredDifference', 'Sub', 'Sum', 'Tanh'})")
    .Attr("operands: list(int)")
    .Attr("origins: list(string)")  // The node that each op was, for errors.
    .Attr("shape: shape")
    .SetIsInternal()
    .SetShapeFn(shape_inference::ExplicitShape);

}  // namespace
}  // namespace graphrun
