// The operations that make tensors and move their elements.
#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/indexing.h"
#include "ops/xla/instruction.h"
#include "ops/xla/narrow_types.h"

namespace graphrun::hlo {
namespace {

// The sizes that an operand holds, but as numbers where the result's type has them.
Sizes ResultSizes(const Instruction& in, size_t operand) {
  if (operand >= in.num_inputs()) return in.result_sizes();
  Sizes sizes = ElementsOf(in.input(operand));
  const PartialTensorShape& declared = in.type().shape;
  for (int axis = 0; axis < declared.dims(); ++axis) {
    if (declared.dim_size(axis) >= 0) sizes.at(axis) = declared.dim_size(axis);
  }
  return sizes;
}

Arrays TranslateConstant(const Instruction& in) {
  const Attribute& value = in.attribute("value");
  Value x = in.builder().Constant(OrThrow(TensorOf(value, in.translator().translation().program)));
  if (in.type().element.quantization) x = Dequantized(in.type().element, x, in.rank());
  return {Array(x, in.result_sizes())};
}

Arrays TranslateIota(const Instruction& in) {
  const Sizes sizes = ResultSizes(in, 0);
  const int64_t axis = in.Int("iota_dimension");
  const Value count = Iota(in.builder(), sizes.at(axis), axis, static_cast<int>(sizes.size()));
  return {Array(build::Cast(count, in.dtype()), sizes)};
}

// An operand that is itself yet to be broadcast has only its last axes.
Arrays TranslateBroadcastInDim(const Instruction& in) {
  const Value x = in.operands().at(0).value;
  const Dims axes = in.Ints("broadcast_dimensions");
  const Sizes sizes = ResultSizes(in, 1);
  Require(RankOf(x) <= std::ssize(axes), "the operand has more axes than are named");
  return {Array(Aligned(x, DimsView(axes).last(x.rank()), static_cast<int>(sizes.size())), sizes)};
}

Arrays TranslateBroadcast(const Instruction& in) {
  return {Array(in.input(0), Joined(in.SizesIn("broadcast_sizes"), SizesOf(in.input(0))))};
}

Arrays TranslateReshape(const Instruction& in) {
  const Array& x = in.operands().at(0);
  if (x.broadcast && x.value.rank() == 0) return {Array(x.value, ResultSizes(in, 1))};
  return {Reshape(x.Whole(), ResultSizes(in, 1))};
}

Arrays TranslateTranspose(const Instruction& in) {
  return {Transpose(in.input(0), in.Ints("permutation"))};
}

Arrays TranslateReverse(const Instruction& in) {
  return {Reverse(in.input(0), in.Ints("dimensions"))};
}

Arrays TranslateConcatenate(const Instruction& in) {
  if (in.num_inputs() == 1) return in.operands();
  const Values parts = in.inputs();
  std::vector<build::Operand> inputs(parts.begin(), parts.end());
  inputs.emplace_back(Size(in.Int("dimension")).In(in.builder()));
  return {in.builder().Op("ConcatV2", inputs)};
}

// An attribute of the fixed form of an operation is an operand of the dynamic one.
Sizes FixedOrDynamic(const Instruction& in, std::string_view attribute, size_t operand) {
  return operand < in.num_inputs() ? ElementsOf(in.input(operand)) : in.SizesIn(attribute);
}

Arrays TranslateSlice(const Instruction& in) {
  return {Slice(in.input(0), FixedOrDynamic(in, "start_indices", 1),
                FixedOrDynamic(in, "limit_indices", 2), FixedOrDynamic(in, "strides", 3))};
}

Arrays TranslatePad(const Instruction& in) {
  return {
      Pad(in.input(0), in.input(1),
          {FixedOrDynamic(in, "edge_padding_low", 2), FixedOrDynamic(in, "edge_padding_high", 3),
           FixedOrDynamic(in, "interior_padding", 4)})};
}

Arrays TranslateDynamicSlice(const Instruction& in) {
  return {DynamicSlice(in.input(0), in.inputs(1), in.SizesIn("slice_sizes"))};
}

Arrays TranslateDynamicUpdateSlice(const Instruction& in) {
  return {DynamicUpdateSlice(in.input(0), in.input(1), in.inputs(2))};
}

Arrays TranslateGather(const Instruction& in) {
  const IndexingAxes axes = {
      in.Ints("offset_dims"),           in.Ints("collapsed_slice_dims"),
      in.Ints("operand_batching_dims"), in.Ints("start_indices_batching_dims"),
      in.Ints("start_index_map"),       in.Int("index_vector_dim")};
  return {Gather(in.input(0), in.input(1), axes, FixedOrDynamic(in, "slice_sizes", 2))};
}

Arrays TranslateIndexSelect(const Instruction& in) {
  return {Op("GatherV2",
             {in.input(0), AsIndices(in.input(1)), Size(in.Int("dim")).In(in.builder())},
             {{"batch_dims", in.Int("batch_dims")}})};
}

Arrays TranslateGetSize(const Instruction& in) {
  const Array& x = in.operands().at(0);
  const int64_t axis = in.Int("dimension");
  return {(x.broadcast ? x.broadcast->at(axis) : SizeOf(x.value, axis)).In(in.builder())};
}

Arrays TranslateSetSize(const Instruction& in) {
  return {SliceAlong(in.input(0), in.Int("dimension"), 0, Size(in.input(1)))};
}

Arrays TranslateTupleElement(const Instruction& in) {
  const std::vector<const stablehlo::Type*>& members = in.operation().operand_types.at(0)->members;
  const int count = members.at(in.Int("index"))->num_tensors;
  int first = 0;
  for (int64_t i = 0; i < in.Int("index"); ++i) first += members[i]->num_tensors;
  return {in.operands().begin() + first, in.operands().begin() + first + count};
}

}  // namespace

Handlers ArrayHandlers() {
  return {
      {"after_all", {PassOperandsOn}},
      {"broadcast", {TranslateBroadcast}},
      {"broadcast_in_dim", {TranslateBroadcastInDim, true}},
      {"builtin.unrealized_conversion_cast", {PassOperandsOn}},
      {"concatenate", {TranslateConcatenate}},
      {"constant", {TranslateConstant, true}},
      {"create_token", {PassOperandsOn}},
      {"dynamic_broadcast_in_dim", {TranslateBroadcastInDim}},
      {"dynamic_gather", {TranslateGather}},
      {"dynamic_iota", {TranslateIota}},
      {"dynamic_pad", {TranslatePad}},
      {"dynamic_reshape", {TranslateReshape}},
      {"dynamic_slice", {TranslateDynamicSlice}},
      {"dynamic_update_slice", {TranslateDynamicUpdateSlice}},
      {"gather", {TranslateGather}},
      {"get_dimension_size", {TranslateGetSize}},
      {"get_tuple_element", {TranslateTupleElement}},
      {"iota", {TranslateIota}},
      {"optimization_barrier", {PassOperandsOn, true}},
      {"pad", {TranslatePad}},
      {"real_dynamic_slice", {TranslateSlice}},
      {"reshape", {TranslateReshape, true}},
      {"reverse", {TranslateReverse}},
      {"set_dimension_size", {TranslateSetSize}},
      {"slice", {TranslateSlice}},
      {"torch_index_select", {TranslateIndexSelect}},
      {"transpose", {TranslateTranspose}},
      {"tuple", {PassOperandsOn}},
  };
}

}  // namespace graphrun::hlo
