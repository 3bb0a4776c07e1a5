// The gradients of convolutions. A convolution and its two gradient ops are linear in each of their
// tensors, and each has the other two as its gradients.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

struct Family {
  Value Output(const ForwardOp& op, Value input, Value filter) const {
    return Op(forward, {input, filter}, op.attrs());
  }
  Value Input(const ForwardOp& op, Value like, Value filter, Value output) const {
    return Op(for_input, {Shape(like), filter, output}, op.attrs());
  }
  Value Filter(const ForwardOp& op, Value input, Value like, Value output) const {
    return Op(for_filter, {input, Shape(like), output}, op.attrs());
  }

  const char* forward;
  const char* for_input;
  const char* for_filter;
};

constexpr Family kConv2D = {"Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"};
constexpr Family kConv3D = {"Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"};
constexpr Family kDepthwise = {"DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput",
                               "DepthwiseConv2dNativeBackpropFilter"};

GradientFunction OfForward(const Family& family) {
  return [&family](const ForwardOp& op) -> Gradients {
    return {family.Input(op, op.input(0), op.input(1), op.grad()),
            family.Filter(op, op.input(0), op.input(1), op.grad())};
  };
}

GradientFunction OfBackpropInput(const Family& family) {
  return [&family](const ForwardOp& op) -> Gradients {
    return {{},
            family.Filter(op, op.grad(), op.input(1), op.input(2)),
            family.Output(op, op.grad(), op.input(1))};
  };
}

GradientFunction OfBackpropFilter(const Family& family) {
  return [&family](const ForwardOp& op) -> Gradients {
    return {family.Input(op, op.input(0), op.grad(), op.input(2)),
            {},
            family.Output(op, op.input(0), op.grad())};
  };
}

REGISTER_GRADIENT("Conv2D", OfForward(kConv2D));
REGISTER_GRADIENT("Conv2DBackpropInput", OfBackpropInput(kConv2D));
REGISTER_GRADIENT("Conv2DBackpropFilter", OfBackpropFilter(kConv2D));

REGISTER_GRADIENT("DepthwiseConv2dNative", OfForward(kDepthwise));
REGISTER_GRADIENT("DepthwiseConv2dNativeBackpropInput", OfBackpropInput(kDepthwise));
REGISTER_GRADIENT("DepthwiseConv2dNativeBackpropFilter", OfBackpropFilter(kDepthwise));

REGISTER_GRADIENT("Conv3D", OfForward(kConv3D));
REGISTER_GRADIENT("Conv3DBackpropInput", OfBackpropInput(kConv3D));
REGISTER_GRADIENT("Conv3DBackpropInputV2", OfBackpropInput(kConv3D));
REGISTER_GRADIENT("Conv3DBackpropFilter", OfBackpropFilter(kConv3D));
REGISTER_GRADIENT("Conv3DBackpropFilterV2", OfBackpropFilter(kConv3D));

}  // namespace
}  // namespace graphrun::build
