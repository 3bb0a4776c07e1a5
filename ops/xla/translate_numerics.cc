// Products, solvers and normalisation.
#include "ops/xla/arithmetic.h"
#include "ops/xla/instruction.h"
#include "ops/xla/matrices.h"
#include "ops/xla/products.h"

namespace graphrun::hlo {
namespace {

Arrays TranslateDotGeneral(const Instruction& in) {
  const DotAxes axes = {in.Ints("lhs_batching_dimensions"), in.Ints("rhs_batching_dimensions"),
                        in.Ints("lhs_contracting_dimensions"),
                        in.Ints("rhs_contracting_dimensions")};
  return {DotGeneral(in.input(0), in.input(1), axes, in.dtype())};
}

Arrays TranslateDot(const Instruction& in) {
  const DotAxes axes = {.left_summed = {RankOf(in.input(0)) - 1}, .right_summed = {0}};
  return {DotGeneral(in.input(0), in.input(1), axes, in.dtype())};
}

Arrays TranslateEinsum(const Instruction& in) {
  return {Einsum(in.inputs(), std::string(in.Text("einsum_config")), in.dtype())};
}

Arrays TranslateConvolution(const Instruction& in) {
  const auto order = [&in](std::string_view side) {
    Dims axes = in.Ints(StrCat(side, "_spatial_dimensions"));
    axes.insert(axes.begin(), in.Int(StrCat(side, "_batch_dimension")));
    axes.push_back(in.Int(StrCat(side, "_feature_dimension")));
    return axes;
  };
  // Not in one initialiser, whose inner aggregate GCC 12 destroys twice if a later member throws.
  ConvolutionSpec spec;
  spec.input_order = order("input");
  spec.kernel_order =
      Joined(in.Ints("kernel_spatial_dimensions"),
             {in.Int("kernel_input_feature_dimension"), in.Int("kernel_output_feature_dimension")});
  spec.output_order = order("output");
  spec.feature_groups = in.Int("feature_group_count");
  spec.batch_groups = in.Int("batch_group_count");
  spec.window.strides = in.SizesIn("window_strides");
  spec.window.input_dilations = in.SizesIn("lhs_dilation");
  spec.window.dilations = in.SizesIn("rhs_dilation");
  spec.window.SetPadding(in.num_inputs() > 2 ? ElementsOf(in.input(2)) : in.SizesIn("padding"));
  const Dims is_reversed = in.Ints("window_reversal");
  for (int axis = 0; axis < std::ssize(is_reversed); ++axis) {
    if (is_reversed[axis] != 0) spec.reversed.push_back(axis);
  }
  return {Convolution(in.input(0), in.input(1), spec, in.dtype())};
}

Arrays TranslateCholesky(const Instruction& in) {
  return {CholeskyFactor(in.input(0), in.Int("lower") != 0)};
}

Arrays TranslateTriangularSolve(const Instruction& in) {
  constexpr int64_t kTransposed = 2;
  constexpr int64_t kAdjoint = 3;
  const TriangularSystem system = {.is_left = in.Int("left_side") != 0,
                                   .is_lower = in.Int("lower") != 0,
                                   .has_unit_diagonal = in.Int("unit_diagonal") != 0,
                                   .transposes = in.Int("transpose_a") >= kTransposed,
                                   .conjugates = in.Int("transpose_a") == kAdjoint};
  return {TriangularSolve(in.input(0), in.input(1), system)};
}

// The statistics of a batch normalisation, along one axis of its first operand.
class Features {
 public:
  explicit Features(const Instruction& in)
      : rank_(RankOf(in.input(0))),
        axis_(in.Int("feature_index")),
        epsilon_(in.attribute("epsilon").real) {
    for (const int64_t axis : OtherAxes({axis_}, rank_)) others_.push_back(axis);
  }

  Value Spread(Value vector) const { return Aligned(vector, {axis_}, rank_); }
  Value Sum(Value x) const { return Op("Sum", {x, others_}); }
  Value Mean(Value x) const { return Op("Mean", {x, others_}); }
  Value InverseDeviation(Value variance) const { return Op("Rsqrt", {variance + epsilon_}); }

  Value Normalized(Value x, Value scale, Value offset, Value mean, Value variance) const {
    return (x - Spread(mean)) * Spread(scale * InverseDeviation(variance)) + Spread(offset);
  }

 private:
  int rank_;
  int64_t axis_;
  double epsilon_;
  build::Ints others_;
};

Arrays TranslateBatchNormInference(const Instruction& in) {
  return {Features(in).Normalized(in.input(0), in.input(1), in.input(2), in.input(3), in.input(4))};
}

Arrays TranslateBatchNormTraining(const Instruction& in) {
  const Features features(in);
  const Value x = in.input(0);
  const Value mean = features.Mean(x);
  const Value variance = features.Mean(Op("SquaredDifference", {x, features.Spread(mean)}));
  return {features.Normalized(x, in.input(1), in.input(2), mean, variance), mean, variance};
}

Arrays TranslateBatchNormGradient(const Instruction& in) {
  const Features features(in);
  const Value inverse = features.Spread(features.InverseDeviation(in.input(3)));
  const Value normal = (in.input(0) - features.Spread(in.input(2))) * inverse;
  const Value grad = in.input(4);
  const Value centred = grad - features.Spread(features.Mean(grad)) -
                        normal * features.Spread(features.Mean(grad * normal));
  return {centred * (features.Spread(in.input(1)) * inverse), features.Sum(grad * normal),
          features.Sum(grad)};
}

}  // namespace

Handlers NumericHandlers() {
  return {
      {"batch_norm_grad", {TranslateBatchNormGradient}},
      {"batch_norm_inference", {TranslateBatchNormInference}},
      {"batch_norm_training", {TranslateBatchNormTraining}},
      {"cholesky", {TranslateCholesky}},
      {"convolution", {TranslateConvolution}},
      {"dot", {TranslateDot}},
      {"dot_general", {TranslateDotGeneral}},
      {"dynamic_conv", {TranslateConvolution}},
      {"einsum", {TranslateEinsum}},
      {"triangular_solve", {TranslateTriangularSolve}},
      {"unary_einsum", {TranslateEinsum}},
  };
}

}  // namespace graphrun::hlo
