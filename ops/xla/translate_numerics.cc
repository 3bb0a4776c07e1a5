// Products, transforms, solvers and normalisation.
#include <array>

#include "ops/xla/arithmetic.h"
#include "ops/xla/instruction.h"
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
  ConvolutionSpec spec = {.input_order = order("input"),
                          .kernel_order = Joined(in.Ints("kernel_spatial_dimensions"),
                                                 {in.Int("kernel_input_feature_dimension"),
                                                  in.Int("kernel_output_feature_dimension")}),
                          .output_order = order("output"),
                          .window = {.strides = in.SizesIn("window_strides"),
                                     .input_dilations = in.SizesIn("lhs_dilation"),
                                     .dilations = in.SizesIn("rhs_dilation")},
                          .feature_groups = in.Int("feature_group_count"),
                          .batch_groups = in.Int("batch_group_count")};
  spec.window.SetPadding(in.num_inputs() > 2 ? ElementsOf(in.input(2)) : in.SizesIn("padding"));
  const Dims is_reversed = in.Ints("window_reversal");
  for (int axis = 0; axis < std::ssize(is_reversed); ++axis) {
    if (is_reversed[axis] != 0) spec.reversed.push_back(axis);
  }
  return {Convolution(in.input(0), in.input(1), spec, in.dtype())};
}

Arrays TranslateFft(const Instruction& in) {
  static constexpr std::array kOps = {"FFT", "IFFT", "RFFT", "IRFFT"};
  const Dims lengths = in.Ints("fft_length");
  Require(!lengths.empty() && lengths.size() <= 3, "it has ", lengths.size(), " lengths");
  const std::string op =
      StrCat(kOps.at(in.Int("fft_type")), lengths.size() > 1 ? StrCat(lengths.size(), "D") : "");
  if (op.find('R') == std::string::npos) return {Op(op, {in.input(0)})};
  return {Op(op, {in.input(0), build::Ints(lengths.begin(), lengths.end())},
             {{"Treal", in.dtype()}, {"Tcomplex", in.dtype()}})};
}

Value MatrixTranspose(Value x) {
  const int rank = RankOf(x);
  return Transpose(x, Joined(OtherAxes({rank - 2, rank - 1}, rank), {rank - 1, rank - 2}));
}

// Decompositions and solvers compute in float at least.
Value Widened(Value x) { return DataTypeSize(x.dtype()) < 4 ? build::Cast(x, DT_FLOAT) : x; }

Arrays TranslateCholesky(const Instruction& in) {
  const auto flipped = [&in](Value x) { return in.Int("lower") != 0 ? x : MatrixTranspose(x); };
  return {build::Cast(flipped(Op("Cholesky", {flipped(Widened(in.input(0)))})), in.dtype())};
}

// x a = b is a' x' = b'.
Arrays TranslateTriangularSolve(const Instruction& in) {
  constexpr int64_t kTransposed = 2;
  constexpr int64_t kAdjoint = 3;
  Value a = Widened(in.input(0));
  if (in.Int("unit_diagonal") != 0) {
    a = Op("MatrixSetDiag", {a, Op("OnesLike", {Op("MatrixDiagPart", {a})})});
  }
  if (in.Int("transpose_a") == kAdjoint) a = build::Conj(a);
  const bool is_left = in.Int("left_side") != 0;
  const bool transposes = (in.Int("transpose_a") >= kTransposed) == is_left;
  const auto flipped = [is_left](Value x) { return is_left ? x : MatrixTranspose(x); };
  const Value x = Op("MatrixTriangularSolve",
                     {transposes ? MatrixTranspose(a) : a, flipped(Widened(in.input(1)))},
                     {{"lower", (in.Int("lower") != 0) != transposes}});
  return {build::Cast(flipped(x), in.dtype())};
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
      {"fft", {TranslateFft}},
      {"triangular_solve", {TranslateTriangularSolve}},
      {"unary_einsum", {TranslateEinsum}},
  };
}

}  // namespace graphrun::hlo
