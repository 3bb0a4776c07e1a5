// Conv, which is lowered to Conv2D or Conv3D.
#include "runtime/graph/lowering.h"
#include "runtime/registry/op.h"

namespace graphrun::build {
namespace {

// Conv3D takes neither explicit paddings nor integers.
Value ConvolveVolumes(Value x, Value filter, AttrMap attrs, int channel_axis) {
  if (attrs.at("padding").s() == "EXPLICIT") {
    const DimsView amounts = attrs.at("explicit_paddings").ints();
    const auto is_padded = [amounts](size_t axis) {
      return amounts[2 * axis] != 0 || amounts[2 * axis + 1] != 0;
    };
    if (amounts.size() != 10 || is_padded(0) || is_padded(channel_axis)) {
      throw BuildError(errors::InvalidArgument(
          "explicit_paddings must have 10 numbers, with zeros for the batch and the channels"));
    }
    x = Op("Pad", {x, Tensor::FromValues<int64>({5, 2}, amounts)});
    attrs.Set("padding", "VALID");
  }
  if (x.dtype() != DT_INT32) return Op("Conv3D", {x, filter}, attrs);
  const Value sums = Op("Conv3D", {Cast(x, DT_DOUBLE), Cast(filter, DT_DOUBLE)}, attrs);
  return Cast(Cast(sums, DT_INT64), DT_INT32);
}

std::vector<Value> LowerGeneralConvolution(Lowering& node) {
  const int64_t rank = std::ssize(node.attr("strides"));
  const int64_t batch_dims = node.attr("batch_dims").i();
  const int64_t groups = node.attr("groups").i();
  if (rank != 4 && rank != 5) {
    throw BuildError(errors::InvalidArgument("strides must have 4 or 5 numbers, found ", rank));
  }
  if (batch_dims < 0 || groups < 1) {
    throw BuildError(errors::InvalidArgument("batch_dims must be 0 or more and groups 1 or more, ",
                                             "found ", batch_dims, " and ", groups));
  }
  const bool has_channels_first = node.attr("data_format").s() == "CHANNELS_FIRST";
  const Value filter = node.input(1);
  const auto split = [](Value sizes, const Ints& counts) {
    return Op("SplitV", {sizes, counts, 0}, {{"num_split", std::ssize(counts)}});
  };

  // The reshape makes one batch of several, and holds the channels against the groups.
  const int64_t axes = rank - 2;
  const Value batch = split(Shape(node.input(0)), has_channels_first ? Ints{batch_dims, 1, axes}
                                                                     : Ints{batch_dims, axes, 1});
  std::vector<Operand> sizes = {Op("Prod", {batch, 0}, {{"keep_dims", true}}), batch.sibling(1),
                                batch.sibling(2), 0};
  sizes[has_channels_first ? 1 : 2] =
      Op("Mul", {split(Shape(filter), {axes, 1, 1}).sibling(1), Ints{groups}});
  Value x = node.input(0);
  {
    const ScopedNames check(x, "channels_must_fit_the_filter_and_groups");
    x = Op("Reshape", {x, Op("ConcatV2", sizes)});
  }

  AttrMap attrs = node.attrs();
  if (attrs.at("dilations").size() == 0) attrs.Erase("dilations");
  const std::string image = axes == 2 ? "HW" : "DHW";
  attrs.Set("data_format", has_channels_first ? "NC" + image : "N" + image + "C");
  const Value y = axes == 2 ? Op("Conv2D", {x, filter}, attrs)
                            : ConvolveVolumes(x, filter, attrs, has_channels_first ? 1 : 4);
  if (batch_dims == 1) return {y};
  return {
      Op("Reshape", {y, Op("ConcatV2", {batch, split(Shape(y), {1, rank - 1}).sibling(1), 0})})};
}

REGISTER_OP("Conv")
    .Input("input: T")
    .Input("filter: T")
    .Output("output: T")
    .Attr("T: {half, bfloat16, float, double, int32}")
    .Attr("strides: list(int)")
    .Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}")
    .Attr("explicit_paddings: list(int) = []")
    .Attr("data_format: {'CHANNELS_FIRST', 'CHANNELS_LAST'} = 'CHANNELS_LAST'")
    .Attr("dilations: list(int) = []")
    .Attr("batch_dims: int = 1")
    .Attr("groups: int = 1")
    .Trait(LoweredBy<LowerGeneralConvolution>());

}  // namespace
}  // namespace graphrun::build
