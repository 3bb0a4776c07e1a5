// The older ops for XLA's operations that move, convert or draw elements.
#include <algorithm>

#include "absl/numeric/int128.h"
#include "graphrun/proto/xla_data.pb.h"
#include "ops/xla/arguments.h"
#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"
#include "ops/xla/indexing.h"
#include "ops/xla/random_bits.h"

namespace graphrun::hlo {
namespace {

// The two dynamic slices do without ranks, by working on whole vectors of sizes.

Value OneForEachAxis(Value numbers, Value x, std::string name) {
  const build::ScopedNames names(x, std::move(name) + "_for_each_axis");
  return Op("Reshape", {AsIndices(numbers), build::Shape(build::Shape(x))});
}

Value StartsWithin(Value x, Value starts, Value window) {
  const Value room = build::Shape(x) - window;
  return Op("Maximum", {Op("Minimum", {OneForEachAxis(starts, x, "a_start"), room}), 0});
}

Values LowerDynamicSlice(Lowering& node) {
  const Value x = node.input(0);
  const Value sizes = AsIndices(node.input(2));
  // Slice would take -1 for "all the rest". It refuses -2.
  const Value checked = Select(Op("Equal", {sizes, -1}), build::Like(-2, sizes), sizes);
  return {Op("Slice", {x, StartsWithin(x, node.input(1), sizes), checked})};
}

REGISTER_OP("XlaDynamicSlice")
    .Input("input: T")
    .Input("start_indices: Tindices")
    .Input("size_indices: Tindices")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tindices: {int32, int64}")
    .Trait(LoweredBy<LowerDynamicSlice>());

Values LowerDynamicUpdateSlice(Lowering& node) {
  const Value x = node.input(0);
  const Value update = node.input(1);
  const Value window = OneForEachAxis(build::Shape(update), x, "a_size_of_the_update");
  const Value starts = StartsWithin(x, node.input(2), window);
  return {Op("TensorStridedSliceUpdate",
             {x, starts, starts + window, Op("OnesLike", {window}), update})};
}

REGISTER_OP("XlaDynamicUpdateSlice")
    .Input("input: T")
    .Input("update: T")
    .Input("indices: Tindices")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tindices: {int32, int64}")
    .Trait(LoweredBy<LowerDynamicUpdateSlice>());

Values LowerPad(Lowering& node) {
  const Value x = node.input(0);
  const auto amounts = [&](std::string_view name) { return SizesIn(node, name, {RankOf(x)}); };
  const Padding padding = {amounts("padding_low"), amounts("padding_high"),
                           amounts("padding_interior")};
  return {Pad(x, ScalarsIn(node, "padding_value")[0], padding)};
}

Status XlaPadShape(shape_inference::InferenceContext* c) {
  const PartialTensorShape shape = c->input_shape(0);
  std::vector<Dims> amounts;
  for (int i = 2; i < c->num_inputs(); ++i) {
    const Tensor* given = c->input_tensor(i);
    if (given == nullptr || given->NumElements() != shape.dims()) return RankOfFirstInput(c);
    amounts.push_back(IntegerValues(*given));
  }
  std::vector<shape_inference::DimensionHandle> sizes;
  for (int axis = 0; axis < shape.dims(); ++axis) {
    const absl::int128 size = shape.dim_size(axis);
    const absl::int128 padded =
        size + amounts[0][axis] + amounts[1][axis] + (size - 1) * amounts[2][axis];
    const bool is_known = size > 0 && padded >= 0 && padded <= INT32_MAX;
    sizes.push_back(is_known ? c->MakeDim(static_cast<int64_t>(padded)) : c->UnknownDim());
  }
  c->set_output(0, c->MakeShape(sizes));
  return OkStatus();
}

REGISTER_OP("XlaPad")
    .Input("input: T")
    .Input("padding_value: T")
    .Input("padding_low: Tindices")
    .Input("padding_high: Tindices")
    .Input("padding_interior: Tindices")
    .Output("output: T")
    .Attr("T: type")
    .Attr("Tindices: {int32, int64}")
    .SetShapeFn(XlaPadShape)
    .Trait(LoweredLateBy<LowerPad>({"padding_low", "padding_high", "padding_interior"}));

Values LowerGather(Lowering& node) {
  const auto numbers = MessageIn<proto::GatherDimensionNumbers>(node, "dimension_numbers");
  const IndexingAxes axes = {
      AsDims(numbers.offset_dims()),           AsDims(numbers.collapsed_slice_dims()),
      AsDims(numbers.operand_batching_dims()), AsDims(numbers.start_indices_batching_dims()),
      AsDims(numbers.start_index_map()),       numbers.index_vector_dim()};
  const Value x = node.input(0);
  return {Gather(x, node.input(1), axes, SizesIn(node, "slice_sizes", {RankOf(x)}))};
}

REGISTER_OP("XlaGather")
    .Input("operand: T")
    .Input("start_indices: Tindices")
    .Input("slice_sizes: Tindices")
    .Output("output: T")
    .Attr("dimension_numbers: string")
    .Attr("indices_are_sorted: bool")
    .Attr("T: {numbertype, bool}")
    .Attr("Tindices: {int32, int64}")
    .Trait(LoweredLateBy<LowerGather>({"slice_sizes"}));

// The operand of lower rank gains axes of size 1.
Values LowerBroadcastHelper(Lowering& node) {
  Values both = {node.input(0), node.input(1)};
  const int rank = std::max(RankOf(both[0]), RankOf(both[1]));
  Value& lower = both[both[0].rank() < rank ? 0 : 1];
  const std::optional<Dims> axes = NumbersOf(SizesIn(node, "broadcast_dims", {kUnknownDim}));
  if (!axes) throw BuildError(errors::Unimplemented("'broadcast_dims' is not a constant"));
  if (axes->empty() && (lower.rank() == 0 || lower.rank() == rank)) return both;
  Require(std::ssize(*axes) == lower.rank() && std::ranges::is_sorted(*axes),
          "'broadcast_dims' must have ", lower.rank(), " axes in order, found [",
          StrJoin(*axes, ","), "]");
  for (const int64_t axis : OtherAxes(*axes, rank))
    lower = Op("ExpandDims", {lower, static_cast<int>(axis)});
  return both;
}

REGISTER_OP("XlaBroadcastHelper")
    .Input("lhs: T")
    .Input("rhs: T")
    .Input("broadcast_dims: Tindices")
    .Output("lhs_output: T")
    .Output("rhs_output: T")
    .Attr("T: numbertype")
    .Attr("Tindices: {int32, int64}")
    .Trait(LoweredLateBy<LowerBroadcastHelper>({"broadcast_dims"}));

// XLA keeps the rest as padding. Our tensors have just their sizes.
Values LowerSetDimensionSize(Lowering& node) {
  const Value x = node.input(0);
  const int64_t axis = NumberIn(node, "dim_index");
  const Size size = Smaller(Larger(Size(ScalarsIn(node, "size")[0]), 0), SizeOf(x, axis));
  return {SliceAlong(x, axis, 0, size)};
}

REGISTER_OP("XlaSetDynamicDimensionSize")
    .Input("input: T")
    .Input("dim_index: int32")
    .Input("size: int32")
    .Output("output: T")
    .Attr("T: type")
    .Trait(LoweredLateBy<LowerSetDimensionSize>({"dim_index"}));

Values LowerReducePrecision(Lowering& node) {
  return {ReducePrecision(node.input(0), node.attr("exponent_bits").i(),
                          node.attr("mantissa_bits").i())};
}

REGISTER_OP("XlaReducePrecision")
    .Input("operand: T")
    .Output("output: T")
    .Attr("T: {bfloat16, half, float, double}")
    .Attr("exponent_bits: int")
    .Attr("mantissa_bits: int")
    .Trait(LoweredBy<LowerReducePrecision>());

// Each element holds four bytes, of which the highest comes first.
Values LowerDequantize(Lowering& node) {
  Require(node.attr("mode").s() == "MIN_COMBINED", "its mode must be MIN_COMBINED, found ",
          node.attr("mode"));
  const Value packed = node.input(0);
  Sizes sizes = SizesOf(packed);
  Require(!sizes.empty(), "its input is a scalar");
  sizes.back() = sizes.back() * 4;
  const Value bytes = Reshape(Reverse(Bitcast(packed, DT_UINT8), {packed.rank()}), sizes);
  const Value low = node.builder().Scalar(node.attr("min_range").f(), DT_BFLOAT16);
  const Value step = (node.attr("max_range").f() - low) / 255;
  Dims order = OtherAxes({}, packed.rank());
  if (node.attr("transpose_output").b()) std::ranges::reverse(order);
  return {build::Cast(Transpose(bytes, order), DT_BFLOAT16) * step + low};
}

REGISTER_OP("XlaDequantize")
    .Input("input: uint32")
    .Output("output: bfloat16")
    .Attr("min_range: float")
    .Attr("max_range: float")
    .Attr("mode: string")
    .Attr("transpose_output: bool")
    .SetIsStateful()
    .Trait(LoweredLateBy<LowerDequantize>());

// The numbers are those of tf.random.Algorithm, whose third leaves the choice to XLA.
Values LowerBitGenerator(Lowering& node) {
  const int64_t algorithm = NumberIn(node, "algorithm");
  Require(algorithm >= 1 && algorithm <= 3, "'algorithm' must be 1, 2 or 3, found ", algorithm);
  const Sizes sizes = SizesIn(node, "shape", {kUnknownDim});
  for (const Size& size : sizes)
    Require(size.known().value_or(0) >= 0, "'shape' has a negative size");
  return RandomBits(algorithm == 2 ? BitGenerator::kThreeFry : BitGenerator::kPhilox, node.input(1),
                    sizes, node.output_type(1));
}

Status ShapesOfStateAndBits(shape_inference::InferenceContext* c) {
  shape_inference::ShapeHandle bits;
  TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(2, &bits));
  c->set_output(0, c->RankKnown(c->input(1)) ? c->input(1) : c->UnknownShapeOfRank(1));
  c->set_output(1, bits);
  return OkStatus();
}

REGISTER_OP("XlaRngBitGenerator")
    .Input("algorithm: int32")
    .Input("initial_state: uint64")
    .Input("shape: Tshape")
    .Output("output_key: uint64")
    .Output("output: dtype")
    .Attr("dtype: {uint8, int8, int32, int64, uint32, uint64} = DT_UINT64")
    .Attr("Tshape: {int32, int64} = DT_INT32")
    .SetShapeFn(ShapesOfStateAndBits)
    .Trait(LoweredLateBy<LowerBitGenerator>({"algorithm", "shape"}));

}  // namespace
}  // namespace graphrun::hlo
