// The gradients of pooling.
#include <limits>

#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

GradientFunction SpreadBy(const char* gradient_op) {
  return [gradient_op](const ForwardOp& op) -> Gradients {
    return {Op(gradient_op, {Shape(op.input()), op.grad()}, op.attrs())};
  };
}

GradientFunction AveragedBy(const char* pool) {
  return [pool](const ForwardOp& op) -> Gradients {
    return {{}, Op(pool, {op.grad()}, op.attrs())};
  };
}

REGISTER_GRADIENT("AvgPool", SpreadBy("AvgPoolGrad"));
REGISTER_GRADIENT("AvgPool3D", SpreadBy("AvgPool3DGrad"));
REGISTER_GRADIENT("AvgPoolGrad", AveragedBy("AvgPool"));
REGISTER_GRADIENT("AvgPool3DGrad", AveragedBy("AvgPool3D"));

// MaxPoolGrad routes values from the windows to the places of their maxima, and MaxPoolGradGrad
// routes them back. Version 2 takes the window as inputs, which `op` has from `first_window` on.
Value Route(const char* router, const ForwardOp& op, Value input, Value output, int first_window) {
  std::vector<Operand> inputs = {input, output, op.grad()};
  for (int i = first_window; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
  return Op(router, inputs, op.attrs());
}

GradientFunction OfMaxPool(const char* router) {
  return [router](const ForwardOp& op) -> Gradients {
    return {Route(router, op, op.input(), op.output(), 1)};
  };
}

// MaxPoolGradGrad has no explicit padding, so its inputs get a border that never holds a maximum.
Value RouteBackWithBorder(const ForwardOp& op) {
  const absl::Span<const int64_t> widths = op.attr("explicit_paddings").ints();
  const Value paddings =
      op.builder().Op("Reshape", {Ints(widths.begin(), widths.end()), Ints{4, 2}});
  const Value input =
      Op("PadV2", {op.input(0), paddings, -std::numeric_limits<double>::infinity()});
  AttrMap attrs = op.attrs();
  attrs.Set("padding", "VALID");
  return Op("MaxPoolGradGrad", {input, op.input(1), Op("Pad", {op.grad(), paddings})}, attrs);
}

GradientFunction OfRouter(const char* opposite) {
  return [opposite](const ForwardOp& op) -> Gradients {
    return {ZerosLike(op.input(0)), ZerosLike(op.input(1)),
            op.attr("padding").s() == "EXPLICIT"
                ? RouteBackWithBorder(op)
                : Route(opposite, op, op.input(0), op.input(1), 3)};
  };
}

REGISTER_GRADIENT("MaxPool", OfMaxPool("MaxPoolGrad"));
REGISTER_GRADIENT("MaxPoolV2", OfMaxPool("MaxPoolGradV2"));
REGISTER_GRADIENT("MaxPool3D", OfMaxPool("MaxPool3DGrad"));
REGISTER_GRADIENT("MaxPoolGrad", OfRouter("MaxPoolGradGrad"));
REGISTER_GRADIENT("MaxPoolGradV2", OfRouter("MaxPoolGradGradV2"));
REGISTER_GRADIENT("MaxPool3DGrad", OfRouter("MaxPool3DGradGrad"));
REGISTER_GRADIENT("MaxPoolGradGrad", OfRouter("MaxPoolGrad"));
REGISTER_GRADIENT("MaxPoolGradGradV2", OfRouter("MaxPoolGradV2"));
REGISTER_GRADIENT("MaxPool3DGradGrad", OfRouter("MaxPool3DGrad"));

// TensorFlow's CPU kernel of the gradient op takes int64 positions only.
REGISTER_GRADIENT("MaxPoolWithArgmax", [](const ForwardOp& op) -> Gradients {
  return {Op("MaxPoolGradWithArgmax", {op.input(), op.grad(), Cast(op.output(1), DT_INT64)},
             op.attrs())};
});

REGISTER_GRADIENT("MaxPoolGradWithArgmax", [](const ForwardOp& op) -> Gradients {
  const int batch_dims = op.attr("include_batch_in_index").b() ? 0 : 1;
  const Value flat_shape =
      batch_dims == 0 ? op.builder().Constant(Tensor::FromValues<int32>({1}, {-1}))
                      : Op("Pack", {SizeAlong(op.grad(), 0), Op("Prod", {RowShape(op.grad()), 0})});
  return {ZerosLike(op.input(0)),
          Op("GatherV2", {Op("Reshape", {op.grad(), flat_shape}), op.input(2), batch_dims},
             {{"batch_dims", batch_dims}})};
});

}  // namespace
}  // namespace graphrun::build
