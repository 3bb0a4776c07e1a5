// The gradients of batch normalisation and of local response normalisation.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// The layout of the images of a batch normalisation.
class Channels {
 public:
  explicit Channels(std::string_view format)
      : rank_(std::ssize(format)), is_last_(format.back() == 'C') {
    for (int axis = 0; axis < rank_; ++axis) {
      if (format[axis] != 'C') other_axes_.push_back(axis);
    }
  }

  bool is_last() const { return is_last_; }

  Value Sum(Value image) const { return Op("Sum", {image, other_axes_}); }

  // These two broadcast against an image.
  Value Mean(Value image) const { return Op("Mean", {image, other_axes_}, {{"keep_dims", true}}); }
  Value Along(Value vector) const {
    Ints shape(rank_ - 1, 1);
    shape.front() = -1;
    return is_last_ ? vector : Op("Reshape", {vector, shape});
  }

  Value MoveLast(Value image) const {
    return Op("Transpose", {image, rank_ == 4 ? Ints{0, 2, 3, 1} : Ints{0, 2, 3, 4, 1}});
  }
  Value MoveBack(Value image) const {
    return Op("Transpose", {image, rank_ == 4 ? Ints{0, 3, 1, 2} : Ints{0, 4, 1, 2, 3}});
  }
  const char* format_with_last() const { return rank_ == 4 ? "NHWC" : "NDHWC"; }

 private:
  int64_t rank_;
  bool is_last_;
  Ints other_axes_;
};

// The means and variances that a batch normalisation takes in and puts out.
enum StatisticsInput { kGivenMean = 3, kGivenVariance };
enum StatisticsOutput { kRunningMean = 1, kRunningVariance, kUsedMean, kUsedVariance };

// Adds to the gradients for x, scale and offset what involves the statistics. In inference they are
// given, and are put out as they are.
Gradients WithGivenStatistics(const ForwardOp& op, Gradients gradients) {
  const Value r = Op("Rsqrt", {op.input(kGivenVariance) + op.attr("epsilon").f()});
  const Value for_mean = -op.input(1) * r * gradients[2].values();
  const Value for_variance = -0.5 * op.input(1) * r * r * gradients[1].values();
  gradients.push_back(Sum({for_mean, op.incoming(kRunningMean), op.incoming(kUsedMean)}));
  gradients.push_back(
      Sum({for_variance, op.incoming(kRunningVariance), op.incoming(kUsedVariance)}));
  return gradients;
}

// In training they are those of x. The running ones blend them with the given ones, and the running
// variance is the unbiased estimate.
Gradients WithMeasuredStatistics(const ForwardOp& op, const Channels& channels,
                                 Gradients gradients) {
  const double factor = op.attr("exponential_avg_factor").f();
  const auto scaled = [&op](StatisticsOutput output, Value weight) {
    return op.incoming(output) ? Gradient(op.grad(output) * weight) : Gradient();
  };
  const Value x = Cast(op.input(0), DT_FLOAT);
  const Value count = Cast(Op("Size", {x}, {{"out_type", DT_INT64}}), DT_FLOAT) /
                      Cast(Op("Size", {op.input(1)}), DT_FLOAT);
  const Value correction = count / Op("Maximum", {count - 1, 1.});
  const auto add_for_x = [&](Value term) {
    gradients[0] = gradients[0].values() + Cast(term / count, op.input(0).dtype());
  };
  if (const Gradient mean = Sum({scaled(kRunningMean, Like(factor, x)), op.incoming(kUsedMean)})) {
    add_for_x(channels.Along(mean.Dense()));
  }
  if (const Gradient variance =
          Sum({scaled(kRunningVariance, factor * correction), op.incoming(kUsedVariance)})) {
    add_for_x(2 * channels.Along(variance.Dense()) * (x - channels.Mean(x)));
  }
  if (factor == 1) return gradients;
  gradients.push_back(scaled(kRunningMean, Like(1 - factor, x)));
  gradients.push_back(scaled(kRunningVariance, Like(1 - factor, x)));
  return gradients;
}

GradientFunction OfFusedBatchNorm(const char* gradient_op) {
  return [gradient_op](const ForwardOp& op) -> Gradients {
    const Channels channels(op.attr("data_format").s());
    const bool is_training = op.attr("is_training").b();
    // In inference, TensorFlow's kernel needs the channels last.
    const bool moves = !is_training && !channels.is_last();
    const auto image = [&](Value value) { return moves ? channels.MoveLast(value) : value; };
    AttrMap attrs = op.attrs();
    if (moves) attrs.Set("data_format", channels.format_with_last());

    std::vector<Operand> inputs = {image(op.grad()), image(op.input(0)), op.input(1)};
    for (const int i : {3, 4}) inputs.emplace_back(is_training ? op.output(i) : op.input(i));
    if (op.num_outputs() > 5) inputs.emplace_back(op.output(5));
    const Value for_x = Op(gradient_op, inputs, attrs);
    const Gradients gradients = {moves ? channels.MoveBack(for_x) : for_x, for_x.sibling(1),
                                 for_x.sibling(2)};
    return is_training ? WithMeasuredStatistics(op, channels, gradients)
                       : WithGivenStatistics(op, gradients);
  };
}

REGISTER_GRADIENT("FusedBatchNorm", OfFusedBatchNorm("FusedBatchNormGrad"));
REGISTER_GRADIENT("FusedBatchNormV2", OfFusedBatchNorm("FusedBatchNormGradV2"));
REGISTER_GRADIENT("FusedBatchNormV3", OfFusedBatchNorm("FusedBatchNormGradV3"));

// With r = 1 / sqrt(variance + epsilon) and z = (x - mean) r, the op computes
//
//   dx = scale r P(dy)        dscale = sum(dy z)        doffset = sum(dy)
//
// where r P is the symmetric Jacobian of z. In training, the statistics count as functions of x.
Gradients FusedBatchNormGradGradient(const ForwardOp& op) {
  const Channels channels(op.attr("data_format").s());
  const bool is_training = op.attr("is_training").b();
  const Value dy = Cast(op.input(0), DT_FLOAT);
  const Value x = Cast(op.input(1), DT_FLOAT);
  const Value scale = channels.Along(op.input(2));
  const Value centered = x - (is_training ? channels.Mean(x) : channels.Along(op.input(3)));
  const Value variance =
      is_training ? channels.Mean(centered * centered) : channels.Along(op.input(4));
  const Value r = Op("Rsqrt", {variance + op.attr("epsilon").f()});
  const Value z = centered * r;
  const auto project = [&](Value v) {
    return is_training ? v - channels.Mean(v) - z * channels.Mean(v * z) : v;
  };

  const Value of_dx = Cast(op.grad(0), DT_FLOAT);
  const Value of_dscale = channels.Along(op.grad(1));
  const Value for_dy = scale * r * project(of_dx) + of_dscale * z + channels.Along(op.grad(2));
  const Value scale_terms = r * of_dx * project(dy);
  Value for_x = r * project(of_dscale * dy);
  if (is_training) {
    const Value cross = of_dx * channels.Mean(dy * z) + dy * channels.Mean(of_dx * z);
    for_x = for_x - scale * r * (r * project(cross) + z * channels.Mean(scale_terms));
  }
  const DataType dtype = op.input(1).dtype();
  Gradients gradients = {Cast(for_dy, dtype), Cast(for_x, dtype), channels.Sum(scale_terms)};
  if (is_training) return gradients;
  gradients.emplace_back(-channels.Sum(for_x));
  gradients.emplace_back(-0.5 * channels.Sum(r * r * (scale * scale_terms + of_dscale * dy * z)));
  return gradients;
}

REGISTER_GRADIENT("FusedBatchNormGrad", FusedBatchNormGradGradient);
REGISTER_GRADIENT("FusedBatchNormGradV2", FusedBatchNormGradGradient);
REGISTER_GRADIENT("FusedBatchNormGradV3", FusedBatchNormGradGradient);

// The first form of batch normalisation and its gradient op, which TensorFlow no longer accepts.
struct GlobalNormalization {
  GlobalNormalization(const ForwardOp& op, Value gamma)
      : scales(op.attr("scale_after_normalization").b()),
        centered(op.input(0) - op.input(1)),
        r(Op("Rsqrt", {op.input(2) + op.attr("variance_epsilon").f()})),
        scale(scales ? gamma : Op("OnesLike", {gamma})) {}

  static Value Sum(Value image) { return Channels("NHWC").Sum(image); }
  Value IfScales(Value vector) const { return scales ? vector : ZerosLike(vector); }

  bool scales;
  Value centered;
  Value r;
  Value scale;
};

REGISTER_GRADIENT("BatchNormWithGlobalNormalization", [](const ForwardOp& op) -> Gradients {
  const GlobalNormalization n(op, op.input(4));
  const Value sum = GlobalNormalization::Sum(op.grad());
  const Value moment = GlobalNormalization::Sum(op.grad() * n.centered);
  const Value factor = n.scale * n.r;
  return {op.grad() * factor, -sum * factor, -0.5 * moment * factor * n.r * n.r, sum,
          n.IfScales(moment * n.r)};
});

// The op computes the five terms above. They depend on the images through dy, sum and moment.
REGISTER_GRADIENT("BatchNormWithGlobalNormalizationGrad", [](const ForwardOp& op) -> Gradients {
  const GlobalNormalization n(op, op.input(3));
  const Value dy = op.input(4);
  const Value sum = GlobalNormalization::Sum(dy);
  const Value moment = GlobalNormalization::Sum(dy * n.centered);
  const Value factor = n.scale * n.r;
  const Value weight = -0.5 * op.grad(2) * n.r * n.r;  // Of moment * factor.
  const Value of_dscale = n.IfScales(op.grad(4));

  const Value for_sum = op.grad(3) - op.grad(1) * factor;
  const Value for_moment = weight * factor + of_dscale * n.r;
  const Value for_factor =
      GlobalNormalization::Sum(op.grad(0) * dy) - op.grad(1) * sum + weight * moment;
  const Value for_r = (for_factor + 2 * weight * moment) * n.scale + of_dscale * moment;
  return {for_moment * dy, -for_moment * sum, -0.5 * for_r * n.r * n.r * n.r,
          n.IfScales(for_factor * n.r), op.grad(0) * factor + for_sum + for_moment * n.centered};
});

REGISTER_GRADIENT("LRN", [](const ForwardOp& op) -> Gradients {
  return {Op("LRNGrad", {op.grad(), op.input(), op.output()}, op.attrs())};
});

// With W for the sum over each window of channels, and norm = bias + alpha W(x^2), the op computes
//
//   dx = dy norm^-beta - 2 alpha beta x W(dy y / norm)
REGISTER_GRADIENT("LRNGrad", [](const ForwardOp& op) -> Gradients {
  const Value dy = op.input(0);
  const Value x = op.input(1);
  const Value y = op.input(2);
  const double alpha = op.attr("alpha").f();
  const double beta = op.attr("beta").f();
  const Value channel = Op("Range", {0, SizeAlong(x, 3), 1});
  const Value distance = Op("Abs", {Op("ExpandDims", {channel, 1}) - channel});
  const auto radius = static_cast<double>(op.attr("depth_radius").i());
  const Value band = Cast(Op("LessEqual", {distance, radius}), x.dtype());
  const auto windows = [&band](Value image) { return Op("BatchMatMulV2", {image, band}); };

  const Value norm = op.attr("bias").f() + alpha * windows(x * x);
  const Value direct = op.grad() * Op("Pow", {norm, -beta});
  const Value for_product = -2 * alpha * beta * windows(op.grad() * x) / norm;  // For dy y.
  const Value for_norm = -(beta * direct + for_product * y) * dy / norm;
  return {direct + for_product * y,
          2 * alpha * (x * windows(for_norm) - beta * op.grad() * windows(dy * y / norm)),
          for_product * dy};
});

}  // namespace
}  // namespace graphrun::build
