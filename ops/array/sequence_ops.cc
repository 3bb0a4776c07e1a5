// Ops that make evenly spaced numbers.
#include "ops/array/sequence_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun {
namespace {

// For counting upwards from one size to another.
int64_t SymbolicRangeLength(const IndexOperand& start, const IndexOperand& limit,
                            const IndexOperand& delta) {
  const auto is_negative = [](const IndexOperand& x) { return x.is_known(0) && x[0] < 0; };
  if (is_negative(start) || is_negative(limit) || delta[0] <= 0) return kUnknownDim;
  return StepsToCover(ExcessOfSize(limit[0], start[0]), delta[0]);
}

Status RangeShape(shape_inference::InferenceContext* c) {
  TF_RETURN_IF_ERROR(CheckRangeOperand("start", c->input_shape(0)));
  TF_RETURN_IF_ERROR(CheckRangeOperand("limit", c->input_shape(1)));
  TF_RETURN_IF_ERROR(CheckRangeOperand("delta", c->input_shape(2)));
  const Tensor* const start = c->input_tensor(0);
  const Tensor* const limit = c->input_tensor(1);
  const Tensor* const delta = c->input_tensor(2);
  SymbolicContext symbolic(c);
  int64_t length = kUnknownDim;
  if (start != nullptr && limit != nullptr && delta != nullptr) {
    TF_ASSIGN_OR_RETURN(length, RangeLength(*start, *limit, *delta));
  } else if (const DataType dtype = c->node().output_types[0];
             dtype == DT_INT32 || dtype == DT_INT64) {
    length = SymbolicRangeLength(symbolic.operand(0), symbolic.operand(1), symbolic.operand(2));
  }
  symbolic.SetOutput(0, Dims{length});
  return OkStatus();
}

REGISTER_OP("Range")
    .Input("start: Tidx")
    .Input("limit: Tidx")
    .Input("delta: Tidx")
    .Output("output: Tidx")
    .Attr(
        "Tidx: {bfloat16, half, float, double, int8, int16, int32, int64, uint16, uint32, "
        "uint64} = DT_INT32")
    .SetShapeFn(RangeShape);

REGISTER_OP("LinSpace")
    .Input("start: T")
    .Input("stop: T")
    .Input("num: Tidx")
    .Output("output: T")
    .Attr("T: {bfloat16, half, float, double}")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return LinSpaceShape(c.shape(0), c.shape(1), c.operand(2));
    }));

}  // namespace
}  // namespace graphrun
