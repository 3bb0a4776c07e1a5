// What rewrites make of the contractions and convolutions that have constant weights.
#include "ops/nn/packed_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

// output = activation(product(input, weights) * scale + bias + addend)
//
// `scale` and `bias` have a value for each column or output channel. There is at most one addend.
// The activation is an ElementwiseProgram. The weights are an attr, so that only their packed form
// need be in memory. The product may be computed in `precision`, a Precision.
void PackedSignature(OpDefBuilder& op) {
  op.Input("input: float")
      .Input("addend: num_addends * float")
      .Output("output: float")
      .Attr("num_addends: int >= 0")
      .Attr("weights: tensor")
      .Attr("precision: int = 0")
      .Attr("scale: list(float)")
      .Attr("bias: list(float)")
      .Attr("program: list(int)")
      .Attr("literals: list(float)")
      .SetIsInternal();
}

StatusOr<SymbolicShape> WithAddend(SymbolicContext& c, const SymbolicShape& product) {
  if (c.attr("num_addends").i() == 0) return product;
  return BroadcastShapes(product, c.shape(1));
}

StatusOr<SymbolicShape> PackedContractionShape(SymbolicContext& c) {
  if (!c.shape(0).has_rank() && c.attr("is_open").b()) return SymbolicShape();
  const SymbolicShape input = c.shape(0).has_rank()
                                  ? c.shape(0)
                                  : SymbolicShape::OfRank(std::ssize(c.attr("input_order").ints()));
  const std::optional<Dims> sizes = PackedProductShape(c.attrs()).OutputSizes(input.sizes());
  if (!sizes) return errors::InvalidArgument("an input ", input, " does not fit the weights");
  return WithAddend(c, *sizes);
}

// The axes of the input in `input_order` are [rows..., summed...], and those of the weights in
// `weight_order` [summed..., columns...]. The output is [rows..., columns...]. With `is_open`, the
// input may have more axes before these.
REGISTER_OP("_PackedContraction")
    .Apply(PackedSignature)
    .Attr("input_order: list(int)")
    .Attr("weight_order: list(int)")
    .Attr("summed_axes: int >= 0")
    .Attr("is_open: bool")
    .SetShapeFn(SymbolicShapeFn(PackedContractionShape));

// The output of the convolution with these attrs, if it has no margins.
StatusOr<SymbolicShape> SlidOver(const AttrMap& attrs, SymbolicShape input) {
  const int rank = attrs.at("weights").tensor().shape().dims();
  if (!input.has_rank()) input = SymbolicShape::OfRank(rank);
  const PackedWindow window(attrs);
  const std::optional<WindowShape> shape = window.Slide(input.sizes());
  if (!shape) return errors::InvalidArgument("an input ", input, " does not fit the filter");
  return SymbolicShape(window.OutputSizes(*shape));
}

StatusOr<SymbolicShape> PackedConvolutionShape(SymbolicContext& c) {
  if (c.attr("num_margins").i() == 0) {
    TF_ASSIGN_OR_RETURN(const SymbolicShape output, SlidOver(c.attrs(), c.shape(0)));
    return WithAddend(c, output);
  }
  const TensorShape& filter = c.attr("weights").tensor().shape();
  Dims sizes(filter.dims(), kUnknownDim);
  sizes.front() = c.shape(0).rank() > 0 ? c.shape(0)[0] : kUnknownDim;
  sizes.back() = filter.dim_sizes().back();
  return WithAddend(c, sizes);
}

// It has the attrs of a ConvolutionWindow. `pads_with_zeros` says that the padding stands for
// zeros, which are multiplied like any value. If there are margins, they are the paddings of a
// SpaceToBatchND and the crops of a BatchToSpaceND, whose blocks are the dilations, and the padding
// is their difference.
void PackedConvolutionSignature(OpDefBuilder& op) {
  op.Apply(PackedSignature)
      .Input("margins: num_margins * int32")
      .Attr("num_margins: int >= 0")
      .Attr("channels: int >= 0")
      .Attr("strides: list(int)")
      .Attr("dilations: list(int)")
      .Attr("paddings: list(int)")
      .Attr("pads_to_same: bool")
      .Attr("pads_with_zeros: bool")
      .SetShapeFn(SymbolicShapeFn(PackedConvolutionShape));
}

// The first is for sequences and images. A device may have a kernel for that one alone.
REGISTER_OP("_PackedConvolution").Apply(PackedConvolutionSignature);
REGISTER_OP("_PackedConvolution3D").Apply(PackedConvolutionSignature);

// A _PackedConvolution and then a depthwise one, each of one input. The attrs "first" and "second"
// hold their attrs, and are not declared, since they name no function to run.
REGISTER_OP("_ConvolutionPair")
    .Input("input: float")
    .Output("output: float")
    .SetIsInternal()
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_ASSIGN_OR_RETURN(const SymbolicShape between,
                          SlidOver(c.attr("first").func().attrs, c.shape(0)));
      return SlidOver(c.attr("second").func().attrs, between);
    }));

}  // namespace
}  // namespace graphrun
