// The older ops for XLA's products, convolutions and decompositions. They compute as precisely as
// their dtypes allow, whatever their attrs ask for.
#include "graphrun/proto/xla_data.pb.h"
#include "ops/xla/arguments.h"
#include "ops/xla/products.h"

namespace graphrun::hlo {
namespace {

Values LowerDot(Lowering& node) {
  const auto numbers = MessageIn<proto::DotDimensionNumbers>(node, "dimension_numbers");
  const DotAxes axes = {
      AsDims(numbers.lhs_batch_dimensions()), AsDims(numbers.rhs_batch_dimensions()),
      AsDims(numbers.lhs_contracting_dimensions()), AsDims(numbers.rhs_contracting_dimensions())};
  return {DotGeneral(node.input(0), node.input(1), axes, node.output_type(0))};
}

void OneProductType(OpDefBuilder& op) {
  op.Input("lhs: T").Input("rhs: T").Output("output: T").Attr("T: numbertype");
}

void ThreeProductTypes(OpDefBuilder& op) {
  op.Input("lhs: LhsT")
      .Input("rhs: RhsT")
      .Output("output: preferred_element_type")
      .Attr("LhsT: numbertype")
      .Attr("RhsT: numbertype");
}

void DotSignature(OpDefBuilder& op) {
  op.Attr("dimension_numbers: string")
      .Attr("precision_config: string")
      .Trait(LoweredLateBy<LowerDot>());
}

REGISTER_OP("XlaDot").Apply(OneProductType).Apply(DotSignature);
REGISTER_OP("XlaDotV2")
    .Apply(ThreeProductTypes)
    .Apply(DotSignature)
    .Attr("preferred_element_type: numbertype");

Values LowerEinsum(Lowering& node) {
  return {Einsum({node.input(0), node.input(1)}, std::string(node.attr("equation").s()),
                 node.output_type(0))};
}

REGISTER_OP("XlaEinsum")
    .Input("a: T")
    .Input("b: T")
    .Output("product: T")
    .Attr("equation: string")
    .Attr("T: {complex64, bfloat16, float}")
    .Trait(LoweredBy<LowerEinsum>());

Dims ImageOrder(int64_t batch, const Dims& spatial, int64_t feature) {
  return Joined(Joined({batch}, spatial), {feature});
}

template <bool kHasBatchGroups>
Values LowerConv(Lowering& node) {
  const auto numbers = MessageIn<proto::ConvolutionDimensionNumbers>(node, "dimension_numbers");
  const int64_t spatial = numbers.input_spatial_dimensions_size();
  // Like any list of a window, these may be empty.
  const auto list = [&node](std::string_view name) { return SizesIn(node, name, {kUnknownDim}); };
  ConvolutionSpec spec;
  spec.input_order =
      ImageOrder(numbers.input_batch_dimension(), AsDims(numbers.input_spatial_dimensions()),
                 numbers.input_feature_dimension());
  spec.kernel_order =
      Joined(AsDims(numbers.kernel_spatial_dimensions()),
             {numbers.kernel_input_feature_dimension(), numbers.kernel_output_feature_dimension()});
  spec.output_order =
      ImageOrder(numbers.output_batch_dimension(), AsDims(numbers.output_spatial_dimensions()),
                 numbers.output_feature_dimension());
  spec.feature_groups = NumberIn(node, "feature_group_count");
  if (kHasBatchGroups) spec.batch_groups = node.attr("batch_group_count").i();
  spec.window.strides = list("window_strides");
  spec.window.input_dilations = list("lhs_dilation");
  spec.window.dilations = list("rhs_dilation");
  spec.window.SetPadding(SizesIn(node, "padding", {spatial, 2}));
  Require(OtherAxes(spec.output_order, RankOf(node.input(0))).empty(),
          "its dimension numbers leave out axes of the output");
  return {Convolution(node.input(0), node.input(1), spec, node.output_type(0))};
}

template <bool kHasBatchGroups>
void ConvSignature(OpDefBuilder& op) {
  op.Input("window_strides: Tindices")
      .Input("padding: Tindices")
      .Input("lhs_dilation: Tindices")
      .Input("rhs_dilation: Tindices")
      .Input("feature_group_count: Tindices")
      .Attr("Tindices: {int32, int64}")
      .Attr("dimension_numbers: string")
      .Attr("precision_config: string")
      .SetShapeFn(RankOfFirstInput)
      .Trait(LoweredLateBy<LowerConv<kHasBatchGroups>>(
          {"window_strides", "padding", "lhs_dilation", "rhs_dilation", "feature_group_count"}));
}

REGISTER_OP("XlaConv").Apply(OneProductType).Apply(ConvSignature<false>);
REGISTER_OP("XlaConvV2")
    .Apply(ThreeProductTypes)
    .Apply(ConvSignature<true>)
    .Attr("preferred_element_type: numbertype")
    .Attr("batch_group_count: int = 1");

Values LowerSelfAdjointEig(Lowering& node) {
  Value a = node.input(0);
  if (!node.attr("lower").b()) a = build::Conj(Einsum({a}, "...ij->...ji", a.dtype()));
  const Value values = Op("SelfAdjointEigV2", {a});
  return {values, values.sibling(1)};
}

REGISTER_OP("XlaSelfAdjointEig")
    .Input("a: T")
    .Output("w: T")
    .Output("v: T")
    .Attr("lower: bool")
    .Attr("max_iter: int")
    .Attr("epsilon: float")
    .Attr("T: numbertype")
    .Trait(LoweredBy<LowerSelfAdjointEig>());

Values LowerSvd(Lowering& node) {
  const Value values = Op("Svd", {node.input(0)}, {{"full_matrices", true}});
  return {values, values.sibling(1), values.sibling(2)};
}

REGISTER_OP("XlaSvd")
    .Input("a: T")
    .Output("s: T")
    .Output("u: T")
    .Output("v: T")
    .Attr("max_iter: int")
    .Attr("epsilon: float")
    .Attr("precision_config: string")
    .Attr("T: numbertype")
    .Trait(LoweredBy<LowerSvd>());

}  // namespace
}  // namespace graphrun::hlo
