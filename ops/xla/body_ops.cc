// The older ops for XLA's reductions, scatters and sorts, whose bodies are functions of the graph.
#include <algorithm>

#include "graphrun/proto/xla_data.pb.h"
#include "ops/xla/arguments.h"
#include "ops/xla/indexing.h"
#include "ops/xla/reduce.h"
#include "ops/xla/sort.h"
#include "ops/xla/windows.h"

namespace graphrun::hlo {
namespace {

// A body that makes one of two elements of each output.
Computation CombinerIn(Lowering& node, std::string_view name) {
  DataTypeVector types;
  for (int i = 0; i < node.num_outputs(); ++i) types.push_back(node.output_type(i));
  return BodyIn(node, name, Joined(types, types), types);
}

// A body that compares two elements of each output.
Computation ComparatorIn(Lowering& node, std::string_view name) {
  DataTypeVector types;
  for (int i = 0; i < 2 * node.num_outputs(); ++i) types.push_back(node.output_type(i / 2));
  return BodyIn(node, name, types, {DT_BOOL});
}

Values ReduceNamed(Lowering& node, std::string_view inputs, std::string_view initial) {
  return Reduce(AlikeIn(node, inputs), ScalarsIn(node, initial),
                node.attr("dimensions_to_reduce").ints(), CombinerIn(node, "reducer"));
}

Values LowerReduce(Lowering& node) { return ReduceNamed(node, "input", "init_value"); }
Values LowerReduceV2(Lowering& node) { return ReduceNamed(node, "inputs", "init_values"); }

Status ShapesWithoutReducedAxes(shape_inference::InferenceContext* c) {
  std::vector<int64_t> reduced;
  TF_RETURN_IF_ERROR(c->GetAttr("dimensions_to_reduce", &reduced));
  shape_inference::ShapeHandle input = c->input(0);
  for (int i = 1; i < c->num_outputs(); ++i) {
    // The lowering says what is wrong.
    if (!c->Merge(shape_inference::ShapeHandle(input), c->input(i), &input).ok()) return OkStatus();
  }
  if (!c->RankKnown(input)) return OkStatus();
  std::vector<shape_inference::DimensionHandle> kept;
  for (int axis = 0; axis < c->Rank(input); ++axis) {
    if (std::ranges::count(reduced, axis) == 0) kept.push_back(c->Dim(input, axis));
  }
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->MakeShape(kept));
  return OkStatus();
}

void ReducerAttrs(OpDefBuilder& op) {
  op.Attr("dimensions_to_reduce: list(int)")
      .Attr("reducer: func")
      .SetShapeFn(ShapesWithoutReducedAxes);
}

REGISTER_OP("XlaReduce")
    .Input("input: T")
    .Input("init_value: T")
    .Output("output: T")
    .Attr("T: {numbertype, bool}")
    .Apply(ReducerAttrs)
    .Trait(LoweredLateBy<LowerReduce>());

REGISTER_OP("XlaVariadicReduce")
    .Input("input: N * T")
    .Input("init_value: N * T")
    .Output("output: N * T")
    .Attr("N: int >= 1")
    .Attr("T: {numbertype, bool}")
    .Apply(ReducerAttrs)
    .Trait(LoweredLateBy<LowerReduce>());

REGISTER_OP("XlaVariadicReduceV2")
    .Input("inputs: T")
    .Input("init_values: T")
    .Output("outputs: T")
    .Attr("T: list(type) >= 1")
    .Apply(ReducerAttrs)
    .Trait(LoweredLateBy<LowerReduceV2>());

Window WindowIn(Lowering& node) {
  const int rank = RankOf(node.input(0));
  Window window = {SizesIn(node, "window_dimensions", {rank}),
                   SizesIn(node, "window_strides", {rank})};
  window.SetPadding(SizesIn(node, "padding", {rank, 2}));
  return window;
}

Values LowerReduceWindow(Lowering& node) {
  const Value x = node.input(0);
  Window window = WindowIn(node);
  window.input_dilations = SizesIn(node, "base_dilations", {RankOf(x)});
  window.dilations = SizesIn(node, "window_dilations", {RankOf(x)});
  return ReduceWindow({x}, ScalarsIn(node, "init_value"), window, CombinerIn(node, "computation"));
}

REGISTER_OP("XlaReduceWindow")
    .Input("input: T")
    .Input("init_value: T")
    .Input("window_dimensions: Tindices")
    .Input("window_strides: Tindices")
    .Input("base_dilations: Tindices")
    .Input("window_dilations: Tindices")
    .Input("padding: Tindices")
    .Output("output: T")
    .Attr("T: {numbertype, bool}")
    .Attr("Tindices: {int32, int64}")
    .Attr("computation: func")
    .SetShapeFn(RankOfFirstInput)
    .Trait(LoweredLateBy<LowerReduceWindow>({"window_dimensions", "window_strides",
                                             "base_dilations", "window_dilations", "padding"}));

Values LowerSelectAndScatter(Lowering& node) {
  const Value x = node.input(0);
  const Value source = node.inputs("source")[0];
  Window window = WindowIn(node);
  window.Validate(x.rank());
  Require(source.rank() == x.rank(), "'source' has rank ", source.rank(), ", not ", x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Size padded = SizeOf(x, axis) + window.low[axis] + window.high[axis];
    const Size excess = SizeOf(source, axis) - window.PositionsAlong(axis, padded);
    Require(excess.known().value_or(0) == 0, "'source' has shape ", source.shape(),
            ", which is not an element for each window along axis ", axis);
  }
  return {SelectAndScatter(x, source, ScalarsIn(node, "init_value")[0], window,
                           ComparatorIn(node, "select"), CombinerIn(node, "scatter"))};
}

REGISTER_OP("XlaSelectAndScatter")
    .Input("operand: T")
    .Input("window_dimensions: Tindices")
    .Input("window_strides: Tindices")
    .Input("padding: Tindices")
    .Input("source: T")
    .Input("init_value: T")
    .Output("output: T")
    .Attr("T: numbertype")
    .Attr("Tindices: {int32, int64}")
    .Attr("select: func")
    .Attr("scatter: func")
    .SetShapeFn(ShapesOfFirstInputs)
    .Trait(LoweredLateBy<LowerSelectAndScatter>({"window_dimensions", "window_strides",
                                                 "padding"}));

Values LowerScatter(Lowering& node) {
  const auto numbers = MessageIn<proto::ScatterDimensionNumbers>(node, "dimension_numbers");
  const IndexingAxes axes = {AsDims(numbers.update_window_dims()),
                             AsDims(numbers.inserted_window_dims()),
                             AsDims(numbers.input_batching_dims()),
                             AsDims(numbers.scatter_indices_batching_dims()),
                             AsDims(numbers.scatter_dims_to_operand_dims()),
                             numbers.index_vector_dim()};
  return Scatter({node.input(0)}, node.input(1), {node.input(2)}, axes,
                 CombinerIn(node, "update_computation"));
}

REGISTER_OP("XlaScatter")
    .Input("operand: T")
    .Input("scatter_indices: Tindices")
    .Input("updates: T")
    .Output("output: T")
    .Attr("update_computation: func")
    .Attr("dimension_numbers: string")
    .Attr("indices_are_sorted: bool")
    .Attr("T: {numbertype, bool}")
    .Attr("Tindices: {int32, int64}")
    .SetShapeFn(ShapesOfFirstInputs)
    .Trait(LoweredLateBy<LowerScatter>());

Values LowerSort(Lowering& node) { return SortAscending({node.input(0)}, -1); }

REGISTER_OP("XlaSort")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: type")
    .SetShapeFn(ShapesOfFirstInputs)
    .Trait(LoweredLateBy<LowerSort>());

Values LowerKeyValueSort(Lowering& node) {
  const Value keys = node.input(0);
  const Value values = node.input(1);
  Require(keys.shape().IsCompatibleWith(values.shape()), "the keys have shape ", keys.shape(),
          ", and the values ", values.shape());
  return SortAscending({keys, values}, -1);
}

REGISTER_OP("XlaKeyValueSort")
    .Input("keys: K")
    .Input("values: V")
    .Output("sorted_keys: K")
    .Output("sorted_values: V")
    .Attr("K: realnumbertype")
    .Attr("V: type")
    .SetShapeFn(ShapesOfFirstInputs)
    .Trait(LoweredLateBy<LowerKeyValueSort>());

Values LowerVariadicSort(Lowering& node) {
  return Sort(AlikeIn(node, "inputs"), NumberIn(node, "dimension"),
              ComparatorIn(node, "comparator"));
}

REGISTER_OP("XlaVariadicSort")
    .Input("inputs: T")
    .Input("dimension: int32")
    .Output("outputs: T")
    .Attr("T: list(type) >= 1")
    .Attr("comparator: func")
    .Attr("is_stable: bool")
    .SetShapeFn(ShapesOfFirstInputs)
    .Trait(LoweredLateBy<LowerVariadicSort>({"dimension"}));

}  // namespace
}  // namespace graphrun::hlo
