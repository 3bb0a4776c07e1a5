// Ops that join tensors along an axis, or cut one apart.
#include "ops/array/concat_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {

REGISTER_OP("Pack")
    .Input("values: N * T")
    .Output("output: T")
    .Attr("N: int >= 1")
    .Attr("T: type")
    .Attr("axis: int = 0")
    .MovesElementsOf("values")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      const auto values = [&c](int i) { return c.shape(i); };
      return PackShape(c.num_inputs(), values, c.attr("axis").i());
    }));

REGISTER_OP("Unpack")
    .Input("value: T")
    .Output("output: num * T")
    .Attr("num: int >= 0")
    .Attr("T: type")
    .Attr("axis: int = 0")
    .MovesElementsOf("value")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return UnpackShape(c.shape(0), c.num_outputs(), c.attr("axis").i());
    }));

REGISTER_OP("Concat")
    .Input("concat_dim: int32")
    .Input("values: N * T")
    .Output("output: T")
    .Attr("N: int >= 2")
    .Attr("T: type")
    .MovesElementsOf("values")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      const auto values = [&c](int i) { return c.shape(i + 1); };
      return ConcatShape(c.num_inputs() - 1, values, c.operand(0));
    }));

REGISTER_OP("ConcatV2")
    .Input("values: N * T")
    .Input("axis: Tidx")
    .Output("output: T")
    .Attr("N: int >= 2")
    .Attr("T: type")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .MovesElementsOf("values")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      const auto values = [&c](int i) { return c.shape(i); };
      return ConcatShape(c.num_inputs() - 1, values, c.operand(c.num_inputs() - 1));
    }));

REGISTER_OP("Split")
    .Input("split_dim: int32")
    .Input("value: T")
    .Output("output: num_split * T")
    .Attr("num_split: int >= 1")
    .Attr("T: type")
    .MovesElementsOf("value")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return SplitShape(c.shape(1), c.num_outputs(), c.operand(0));
    }));

REGISTER_OP("SplitV")
    .Input("value: T")
    .Input("size_splits: Tlen")
    .Input("split_dim: int32")
    .Output("output: num_split * T")
    .Attr("num_split: int >= 1")
    .Attr("T: type")
    .Attr("Tlen: {int8, int32, int64} = DT_INT64")
    .MovesElementsOf("value")
    .SetShapeFn([](shape_inference::InferenceContext* context) {
      SymbolicContext c(context);
      const auto emit = [&c](int index, const SymbolicShape& part) {
        c.SetOutput(index, part);
        return OkStatus();
      };
      return ForEachSplitVShape(c.shape(0), c.num_outputs(), c.operand(1), c.operand(2), emit);
    });

REGISTER_OP("ConcatOffset")
    .Input("concat_dim: int32")
    .Input("shape: N * shape_type")
    .Output("offset: N * shape_type")
    .Attr("N: int >= 2")
    .Attr("shape_type: {int32, int64} = DT_INT32")
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->input(i + 1));
      return OkStatus();
    });

}  // namespace graphrun
