// The gradients of functions of one element, and of the ops that compute those gradients.
#include <cmath>
#include <numbers>

#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// For y = f(x), given f' in terms of x and y.
GradientFunction WithSlope(Value (*slope)(Value x, Value y)) {
  return [slope](const ForwardOp& op) -> Gradients {
    return {op.grad() * Conj(slope(op.input(), op.output()))};
  };
}

// For an op whose gradient is an op of (y, gradient).
GradientFunction ByOpOfOutput(const char* gradient_op) {
  return [gradient_op](const ForwardOp& op) -> Gradients {
    return {Op(gradient_op, {op.output(), op.grad()})};
  };
}

Value ErfSlope(Value x) { return 2 * std::numbers::inv_sqrtpi * Op("Exp", {-(x * x)}); }

REGISTER_GRADIENT("Neg", [](const ForwardOp& op) -> Gradients { return {-op.grad()}; });
REGISTER_GRADIENT("Abs", WithSlope([](Value x, Value) { return Op("Sign", {x}); }));
REGISTER_GRADIENT("Square", WithSlope([](Value x, Value) { return x * 2; }));
REGISTER_GRADIENT("Exp", WithSlope([](Value, Value y) { return y; }));
REGISTER_GRADIENT("Log", WithSlope([](Value x, Value) { return Op("Reciprocal", {x}); }));
REGISTER_GRADIENT("Log1p", WithSlope([](Value x, Value) { return Op("Reciprocal", {1 + x}); }));
REGISTER_GRADIENT("Sin", WithSlope([](Value x, Value) { return Op("Cos", {x}); }));
REGISTER_GRADIENT("Cos", WithSlope([](Value x, Value) { return -Op("Sin", {x}); }));
REGISTER_GRADIENT("Erf", WithSlope([](Value x, Value) { return ErfSlope(x); }));
REGISTER_GRADIENT("Erfc", WithSlope([](Value x, Value) { return -ErfSlope(x); }));
REGISTER_GRADIENT("Softplus", WithSlope([](Value x, Value) { return Op("Sigmoid", {x}); }));

// The sign of a complex number turns with it.
REGISTER_GRADIENT("Sign", [](const ForwardOp& op) -> Gradients {
  if (!DataTypeIsComplex(op.input().dtype())) return {ZerosLike(op.input())};
  const Value y = op.output();
  return {Op("DivNoNan", {op.grad() - y * y * Conj(op.grad()), 2 * op.input() * Conj(y)})};
});

REGISTER_NOT_DIFFERENTIABLE("Floor");
REGISTER_NOT_DIFFERENTIABLE("Ceil");
REGISTER_NOT_DIFFERENTIABLE("Round");
REGISTER_NOT_DIFFERENTIABLE("Rint");

REGISTER_GRADIENT("Expm1", WithSlope([](Value x, Value) { return Op("Exp", {x}); }));
REGISTER_GRADIENT("Tan", WithSlope([](Value, Value y) { return 1 + y * y; }));
REGISTER_GRADIENT("Asin", WithSlope([](Value x, Value) { return Op("Rsqrt", {1 - x * x}); }));
REGISTER_GRADIENT("Acos", WithSlope([](Value x, Value) { return -Op("Rsqrt", {1 - x * x}); }));
REGISTER_GRADIENT("Atan", WithSlope([](Value x, Value) { return 1 / (1 + x * x); }));
REGISTER_GRADIENT("Sinh", WithSlope([](Value x, Value) { return Op("Cosh", {x}); }));
REGISTER_GRADIENT("Cosh", WithSlope([](Value x, Value) { return Op("Sinh", {x}); }));
REGISTER_GRADIENT("Asinh", WithSlope([](Value, Value y) { return 1 / Op("Cosh", {y}); }));
REGISTER_GRADIENT("Acosh", WithSlope([](Value, Value y) { return 1 / Op("Sinh", {y}); }));
REGISTER_GRADIENT("Atanh", WithSlope([](Value x, Value) { return 1 / (1 - x * x); }));

Value Trigamma(Value x) {
  const Value wide = Cast(x, x.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT);
  return Cast(Op("Polygamma", {1., wide}), x.dtype());
}

Value ErfinvSlope(Value y) { return Op("Exp", {y * y}) / (2 * std::numbers::inv_sqrtpi); }

Value NdtriSlope(Value y) { return Op("Exp", {y * y / 2}) * std::sqrt(2 * std::numbers::pi); }

// y / x for a Bessel function y of order 1, which tends to a half at zero.
Value BesselOverX(Value x, Value y) {
  const Value is_zero = Op("Equal", {x, 0.});
  return Op("SelectV2", {is_zero, Like(0.5, x), Op("DivNoNan", {y, x})});
}

REGISTER_GRADIENT("Lgamma", WithSlope([](Value x, Value) { return Op("Digamma", {x}); }));
REGISTER_GRADIENT("Digamma", WithSlope([](Value x, Value) { return Trigamma(x); }));
REGISTER_GRADIENT("Erfinv", WithSlope([](Value, Value y) { return ErfinvSlope(y); }));
REGISTER_GRADIENT("Ndtri", WithSlope([](Value, Value y) { return NdtriSlope(y); }));
REGISTER_GRADIENT("BesselI0", WithSlope([](Value x, Value) { return Op("BesselI1", {x}); }));
REGISTER_GRADIENT("BesselI1", WithSlope([](Value x, Value y) {
                    return Op("BesselI0", {x}) - BesselOverX(x, y);
                  }));
REGISTER_GRADIENT("BesselI0e", WithSlope([](Value x, Value y) {
                    return Op("BesselI1e", {x}) - Op("Sign", {x}) * y;
                  }));
REGISTER_GRADIENT("BesselI1e", WithSlope([](Value x, Value y) {
                    return Op("BesselI0e", {x}) - Op("Sign", {x}) * y - BesselOverX(x, y);
                  }));
REGISTER_GRADIENT("BesselJ0", WithSlope([](Value x, Value) { return -Op("BesselJ1", {x}); }));
REGISTER_GRADIENT("BesselJ1", WithSlope([](Value x, Value y) {
                    return Op("BesselJ0", {x}) - BesselOverX(x, y);
                  }));
REGISTER_GRADIENT("BesselK0", WithSlope([](Value x, Value) { return -Op("BesselK1", {x}); }));
REGISTER_GRADIENT("BesselK0e",
                  WithSlope([](Value x, Value y) { return y - Op("BesselK1e", {x}); }));
REGISTER_GRADIENT("BesselK1",
                  WithSlope([](Value x, Value y) { return -Op("BesselK0", {x}) - y / x; }));
REGISTER_GRADIENT("BesselK1e",
                  WithSlope([](Value x, Value y) { return y - y / x - Op("BesselK0e", {x}); }));
REGISTER_GRADIENT("BesselY0", WithSlope([](Value x, Value) { return -Op("BesselY1", {x}); }));
REGISTER_GRADIENT("BesselY1",
                  WithSlope([](Value x, Value y) { return Op("BesselY0", {x}) - y / x; }));

Value FresnelAngle(Value x) { return std::numbers::pi / 2 * x * x; }

// log(x) / (1 - x), which tends to -1 at 1.
Value SpenceSlope(Value x) {
  const Value is_one = Op("Equal", {x, 1.});
  return Op("SelectV2", {is_one, x / 2 - 1.5, Op("DivNoNan", {Op("Log", {x}), 1 - x})});
}

REGISTER_GRADIENT("Dawsn", WithSlope([](Value x, Value y) { return 1 - 2 * x * y; }));
REGISTER_GRADIENT("Expint", WithSlope([](Value x, Value) { return Op("Exp", {x}) / x; }));
REGISTER_GRADIENT("FresnelCos",
                  WithSlope([](Value x, Value) { return Op("Cos", {FresnelAngle(x)}); }));
REGISTER_GRADIENT("FresnelSin",
                  WithSlope([](Value x, Value) { return Op("Sin", {FresnelAngle(x)}); }));
REGISTER_GRADIENT("Spence", WithSlope([](Value x, Value) { return SpenceSlope(x); }));

// These three gradient ops conjugate y themselves, so they are not holomorphic in it.

REGISTER_GRADIENT("Reciprocal", ByOpOfOutput("ReciprocalGrad"));
REGISTER_GRADIENT("Inv", ByOpOfOutput("ReciprocalGrad"));
REGISTER_GRADIENT("Sqrt", ByOpOfOutput("SqrtGrad"));
REGISTER_GRADIENT("Rsqrt", ByOpOfOutput("RsqrtGrad"));

Gradients ReciprocalGradGradient(const ForwardOp& op) {
  const Value y = Conj(op.input(0));
  return {Conj(op.grad()) * -2 * op.input(1) * y, Op("ReciprocalGrad", {y, op.grad()})};
}

REGISTER_GRADIENT("ReciprocalGrad", ReciprocalGradGradient);
REGISTER_GRADIENT("InvGrad", ReciprocalGradGradient);

REGISTER_GRADIENT("SqrtGrad", [](const ForwardOp& op) -> Gradients {
  const Value y = Conj(op.input(0));
  return {-Conj(op.grad()) * op.output() / y, Op("SqrtGrad", {y, op.grad()})};
});

REGISTER_GRADIENT("RsqrtGrad", [](const ForwardOp& op) -> Gradients {
  const Value y = Conj(op.input(0));
  return {Conj(op.grad()) * -1.5 * op.input(1) * y * y, Op("RsqrtGrad", {y, op.grad()})};
});

// These two do not.

REGISTER_GRADIENT("Tanh", [](const ForwardOp& op) -> Gradients {
  return {Op("TanhGrad", {Conj(op.output()), op.grad()})};
});

REGISTER_GRADIENT("Sigmoid", [](const ForwardOp& op) -> Gradients {
  return {Op("SigmoidGrad", {Conj(op.output()), op.grad()})};
});

REGISTER_GRADIENT("TanhGrad", [](const ForwardOp& op) -> Gradients {
  const Value y = Conj(op.input(0));
  return {op.grad() * -2 * Conj(op.input(1)) * y, Op("TanhGrad", {y, op.grad()})};
});

REGISTER_GRADIENT("SigmoidGrad", [](const ForwardOp& op) -> Gradients {
  const Value y = Conj(op.input(0));
  return {op.grad() * Conj(op.input(1)) * (1 - 2 * y), Op("SigmoidGrad", {y, op.grad()})};
});

// The gradient ops of the other activations take the gradient first, and then x or y.

Gradients FromInput(const ForwardOp& op) {
  return {Op(op.type() + "Grad", {op.grad(), op.input()}, op.attrs())};
}

Gradients FromOutput(const ForwardOp& op) {
  return {Op(op.type() + "Grad", {op.grad(), op.output()})};
}

REGISTER_GRADIENT("Relu", FromOutput);
REGISTER_GRADIENT("Relu6", FromOutput);
REGISTER_GRADIENT("Elu", FromOutput);
REGISTER_GRADIENT("Selu", FromOutput);
REGISTER_GRADIENT("LeakyRelu", FromInput);
REGISTER_GRADIENT("Softsign", FromInput);

// For such a gradient op, given the derivative of the slope by its second input.
GradientFunction WithCurvature(Value (*curvature)(Value)) {
  return [curvature](const ForwardOp& op) -> Gradients {
    return {Op(op.type(), {op.grad(), op.input(1)}, op.attrs()),
            op.grad() * op.input(0) * curvature(op.input(1))};
  };
}

Gradients PiecewiseLinearGradGradient(const ForwardOp& op) {
  return {Op(op.type(), {op.grad(), op.input(1)}, op.attrs()), ZerosLike(op.input(1))};
}

Value WhereNegative(Value y) { return Cast(Op("Less", {y, 0.}), y.dtype()); }

REGISTER_GRADIENT("ReluGrad", PiecewiseLinearGradGradient);
REGISTER_GRADIENT("Relu6Grad", PiecewiseLinearGradGradient);
REGISTER_GRADIENT("LeakyReluGrad", PiecewiseLinearGradGradient);
REGISTER_GRADIENT("EluGrad", WithCurvature(WhereNegative));
REGISTER_GRADIENT("SeluGrad", WithCurvature(WhereNegative));

REGISTER_GRADIENT("SoftplusGrad", WithCurvature([](Value x) {
                    const Value sigmoid = Op("Sigmoid", {x});
                    return sigmoid * (1 - sigmoid);
                  }));

REGISTER_GRADIENT("SoftsignGrad", WithCurvature([](Value x) {
                    const Value denominator = 1 + Op("Abs", {x});
                    return -2 * Op("Sign", {x}) / (denominator * denominator * denominator);
                  }));

// Between dtypes.

REGISTER_GRADIENT("Cast", [](const ForwardOp& op) -> Gradients {
  return {op.incoming().WithValues(Cast(op.incoming().values(), op.input().dtype()))};
});

Value Complex(Value real, Value imaginary) {
  return Op("Complex", {real, imaginary},
            {{"Tout", real.dtype() == DT_FLOAT ? DT_COMPLEX64 : DT_COMPLEX128}});
}

REGISTER_GRADIENT("Conj", [](const ForwardOp& op) -> Gradients { return {Conj(op.grad())}; });

REGISTER_GRADIENT("Real", [](const ForwardOp& op) -> Gradients {
  return {Complex(op.grad(), Like(0, op.grad()))};
});

REGISTER_GRADIENT("Imag", [](const ForwardOp& op) -> Gradients {
  return {Complex(Like(0, op.grad()), op.grad())};
});

REGISTER_GRADIENT("ComplexAbs", [](const ForwardOp& op) -> Gradients {
  const Value scale = Op("DivNoNan", {op.grad(), op.output()});
  return {Complex(scale, Like(0, scale)) * op.input()};
});

REGISTER_GRADIENT("Angle", [](const ForwardOp& op) -> Gradients {
  return {Complex(Like(0, op.grad()), op.grad()) / Conj(op.input())};
});

REGISTER_GRADIENT("Complex", [](const ForwardOp& op) -> Gradients {
  const AttrMap attrs = {{"Tout", op.input().dtype()}};
  return {Unbroadcast(op, 0, Op("Real", {op.grad()}, attrs)),
          Unbroadcast(op, 1, Op("Imag", {op.grad()}, attrs))};
});

}  // namespace
}  // namespace graphrun::build
