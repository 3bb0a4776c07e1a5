// The fused ops that TensorFlow's Grappler leaves in the graphs that it has optimised. They are
// lowered to their parts, which graphrun fuses in its own way.
#include <cmath>
#include <numbers>

#include "ops/gradient_terms.h"
#include "runtime/graph/lowering.h"
#include "runtime/registry/op.h"

namespace graphrun::build {
namespace {

// What follows the product or convolution of inputs 0 and 1. Its steps take the other inputs in
// turn.
class RemappedTail {
 public:
  explicit RemappedTail(Lowering& node) : node_(node) {}

  Value After(Value x) {
    constexpr size_t kMaxSteps = 3;
    const absl::Span<const std::string> steps = node_.attr("fused_ops").strings();
    if (steps.empty() || steps.size() > kMaxSteps) {
      throw BuildError(errors::InvalidArgument("fused_ops must have 1 to ", kMaxSteps,
                                               " names, found ", steps.size()));
    }
    for (const std::string& name : steps) x = (this->*StepNamed(name))(name, x);
    if (next_input_ < node_.num_inputs()) throw WrongInputCount();
    return x;
  }

 private:
  using Step = Value (RemappedTail::*)(const std::string& name, Value x);

  static Step StepNamed(std::string_view name) {
    static constexpr std::pair<std::string_view, Step> kSteps[] = {
        {"Add", &RemappedTail::WithOperand},
        {"BiasAdd", &RemappedTail::WithOperand},
        {"Elu", &RemappedTail::Activated},
        {"FusedBatchNorm", &RemappedTail::Normalized},
        {"GeluApproximate", &RemappedTail::ApproximateGelu},
        {"GeluExact", &RemappedTail::ExactGelu},
        {"LeakyRelu", &RemappedTail::Activated},
        {"Relu", &RemappedTail::Activated},
        {"Relu6", &RemappedTail::Activated},
        {"Sigmoid", &RemappedTail::Activated},
        {"Tanh", &RemappedTail::Activated},
        {"_FusedHardSwish", &RemappedTail::HardSwish},
        {"_MklFusedMish", &RemappedTail::Mish},
        {"_MklSwish", &RemappedTail::Swish},
    };
    for (const auto& [known, step] : kSteps) {
      if (known == name) return step;
    }
    throw BuildError(errors::Unimplemented("fused_ops has '", name, "', which graphrun lacks"));
  }

  BuildError WrongInputCount() const {
    return BuildError(errors::InvalidArgument("fused_ops ", node_.attr("fused_ops"),
                                              " does not take ", node_.num_inputs() - 2,
                                              " arguments"));
  }

  Value NextInput() {
    if (next_input_ == node_.num_inputs()) throw WrongInputCount();
    return node_.input(next_input_++);
  }

  Value WithOperand(const std::string& op, Value x) {
    return Op(op, {x, NextInput()}, node_.attrs());
  }

  Value Activated(const std::string& op, Value x) {
    return Op(op, {x}, {{"alpha", node_.attr("leakyrelu_alpha")}});
  }

  // It is spelled out, since no op of batch normalisation takes doubles.
  Value Normalized(const std::string& /*name*/, Value x) {
    const Value scale = NextInput();
    const Value offset = NextInput();
    const Value mean = NextInput();
    const Value variance = NextInput();
    const Value gain = scale * Op("Rsqrt", {variance + node_.attr("epsilon").f()});
    const AttrValue* const format = node_.attrs().Find("data_format");
    const bool has_channels_first = format != nullptr && format->s() == "NCHW";
    const Value scaled = x * (has_channels_first ? Op("Reshape", {gain, Ints{-1, 1, 1}}) : gain);
    return Op("BiasAdd", {ReshapeLike(scaled, x), offset - mean * gain}, node_.attrs());
  }

  Value ApproximateGelu(const std::string& /*name*/, Value x) {
    return 0.5 * x *
           (1 + Op("Tanh", {std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)}));
  }

  Value ExactGelu(const std::string& /*name*/, Value x) {
    return 0.5 * x * (1 + Op("Erf", {x * (1 / std::numbers::sqrt2)}));
  }

  Value HardSwish(const std::string& /*name*/, Value x) {
    return x * Op("Relu6", {x + 3}) * (1.0 / 6);
  }
  Value Mish(const std::string& /*name*/, Value x) { return x * Op("Tanh", {Op("Softplus", {x})}); }
  Value Swish(const std::string& /*name*/, Value x) { return x * Op("Sigmoid", {x}); }

  Lowering& node_;
  int next_input_ = 2;
};

std::vector<Value> HeadAndTail(std::string_view head, Lowering& node) {
  return {RemappedTail(node).After(Op(head, {node.input(0), node.input(1)}, node.attrs()))};
}

std::vector<Value> LowerFusedConvolution(Lowering& node) {
  if (!DataTypeIsFloating(node.attr("T").type()) || node.attr("filter_format").s() != "HWIO" ||
      node.attr("data_format").s() == "NCHW_VECT_C") {
    throw BuildError(
        errors::Unimplemented("it must convolve floats, as NHWC or NCHW, with an HWIO filter"));
  }
  return HeadAndTail("Conv2D", node);
}

std::vector<Value> LowerFusedDepthwise(Lowering& node) {
  return HeadAndTail("DepthwiseConv2dNative", node);
}

std::vector<Value> LowerFusedProduct(Lowering& node) { return HeadAndTail("MatMul", node); }

std::vector<Value> LowerFusedBatchNorm(Lowering& node) {
  const std::string& activation = node.attr("activation_mode").s();
  const int64_t side_inputs = node.attr("num_side_inputs").i();
  if ((activation != "Identity" && activation != "Relu") || side_inputs > 1) {
    throw BuildError(errors::InvalidArgument(
        "activation_mode must be Identity or Relu, with at most one side input; found '",
        activation, "' with ", side_inputs));
  }
  const Value normalized =
      Op("FusedBatchNormV3",
         {node.input(0), node.input(1), node.input(2), node.input(3), node.input(4)}, node.attrs());
  std::vector<Value> outputs = {
      Op(activation, {side_inputs == 0 ? normalized : Op("AddN", {normalized, node.input(5)})})};
  for (int i = 1; i < normalized.output().node->num_outputs(); ++i)
    outputs.push_back(normalized.sibling(i));
  return outputs;
}

void HasRemappedTail(OpDefBuilder& op) {
  op.Attr("fused_ops: list(string) = []")
      .Attr("epsilon: float = 0.0001")
      .Attr("leakyrelu_alpha: float = 0.2");
}

REGISTER_OP("_FusedConv2D")
    .Input("input: T")
    .Input("filter: T")
    .Input("args: TArgs")
    .Input("host_args: num_host_args * float")
    .Output("output: T")
    .Attr("T: {half, float, double, int8, qint8}")
    .Attr("TArgs: list(type) >= 1")
    .Attr("num_args: int >= 0")
    .Attr("num_host_args: int >= 0 = 0")
    .Attr("strides: list(int)")
    .Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}")
    .Attr("explicit_paddings: list(int) = []")
    .Attr("data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'")
    .Attr("filter_format: {'HWIO', 'OIHW', 'OIHW_VECT_I'} = 'HWIO'")
    .Attr("dilations: list(int) = [1, 1, 1, 1]")
    .Attr("use_cudnn_on_gpu: bool = true")
    .Apply(HasRemappedTail)
    .Trait(LoweredBy<LowerFusedConvolution>());

REGISTER_OP("_FusedDepthwiseConv2dNative")
    .Input("input: T")
    .Input("filter: T")
    .Input("args: num_args * T")
    .Output("output: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Attr("num_args: int >= 0")
    .Attr("strides: list(int)")
    .Attr("padding: {'SAME', 'VALID'}")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Attr("dilations: list(int) = [1, 1, 1, 1]")
    .Apply(HasRemappedTail)
    .Trait(LoweredBy<LowerFusedDepthwise>());

REGISTER_OP("_FusedMatMul")
    .Input("a: T")
    .Input("b: T")
    .Input("args: num_args * T")
    .Output("product: T")
    .Attr("transpose_a: bool = false")
    .Attr("transpose_b: bool = false")
    .Attr("T: {bfloat16, half, float}")
    .Attr("num_args: int >= 0")
    .Apply(HasRemappedTail)
    .Trait(LoweredBy<LowerFusedProduct>());

REGISTER_OP("_FusedBatchNormEx")
    .Input("x: T")
    .Input("scale: U")
    .Input("offset: U")
    .Input("mean: U")
    .Input("variance: U")
    .Input("side_input: num_side_inputs * T")
    .Output("y: T")
    .Output("batch_mean: U")
    .Output("batch_variance: U")
    .Output("reserve_space_1: U")
    .Output("reserve_space_2: U")
    .Output("reserve_space_3: U")
    .Attr("T: {half, float, bfloat16}")
    .Attr("U: {float}")
    .Attr("epsilon: float = 0.0001")
    .Attr("exponential_avg_factor: float = 1.0")
    .Attr("num_side_inputs: int >= 0 = 0")
    .Attr("activation_mode: string = 'Identity'")
    .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
    .Attr("is_training: bool = true")
    .Trait(LoweredBy<LowerFusedBatchNorm>());

}  // namespace
}  // namespace graphrun::build
