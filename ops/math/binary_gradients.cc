// The gradients of element-wise ops with several inputs.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// The gradients for the two inputs, before broadcasting is undone.
Gradients Both(const ForwardOp& op, Value for_x, Value for_y) {
  return {Unbroadcast(op, 0, for_x), Unbroadcast(op, 1, for_y)};
}

Value Where(Value condition, const Operand& if_true, const Operand& if_false) {
  return Op("SelectV2", {condition, if_true, if_false});
}

Value Masked(Value condition, Value value) { return Where(condition, value, Like(0, value)); }

Value Unmasked(Value condition, Value value) { return Where(condition, Like(0, value), value); }

Gradients AddGradient(const ForwardOp& op) { return Both(op, op.grad(), op.grad()); }

REGISTER_GRADIENT("Add", AddGradient);
REGISTER_GRADIENT("AddV2", AddGradient);

REGISTER_GRADIENTS({"AddN", "AccumulateNV2"},
                   [](const ForwardOp& op) { return Gradients(op.num_inputs(), op.incoming()); });

REGISTER_GRADIENT("Sub", [](const ForwardOp& op) -> Gradients {
  return {Unbroadcast(op, 0, op.grad()), -Unbroadcast(op, 1, op.grad())};
});

REGISTER_GRADIENT("Mul", [](const ForwardOp& op) {
  return Both(op, op.grad() * Conj(op.input(1)), op.grad() * Conj(op.input(0)));
});

REGISTER_GRADIENT("MulNoNan", [](const ForwardOp& op) {
  return Both(op, Op("MulNoNan", {op.grad(), Conj(op.input(1))}),
              Op("MulNoNan", {Conj(op.input(0)), op.grad()}));
});

Gradients DivideGradient(const ForwardOp& op) {
  const auto over_y = [&op](Value value) { return Op(op.type(), {value, Conj(op.input(1))}); };
  return Both(op, over_y(op.grad()), op.grad() * over_y(-Conj(op.output())));
}

REGISTER_GRADIENT("Div", DivideGradient);
REGISTER_GRADIENT("RealDiv", DivideGradient);
REGISTER_GRADIENT("DivNoNan", DivideGradient);
REGISTER_NOT_DIFFERENTIABLE("FloorDiv");
REGISTER_NOT_DIFFERENTIABLE("TruncateDiv");

REGISTER_GRADIENT("FloorMod", [](const ForwardOp& op) {
  return Both(op, op.grad(), op.grad() * -Op("FloorDiv", {op.input(0), op.input(1)}));
});

Gradients TruncateModGradient(const ForwardOp& op) {
  return Both(op, op.grad(), op.grad() * Op("Round", {(op.output() - op.input(0)) / op.input(1)}));
}

REGISTER_GRADIENT("Mod", TruncateModGradient);
REGISTER_GRADIENT("TruncateMod", TruncateModGradient);

REGISTER_GRADIENT("SquaredDifference", [](const ForwardOp& op) {
  // Of complex numbers it is the squared distance, which is real.
  const Value twice_real = op.grad() + Conj(op.grad());
  const Value for_x = twice_real * (op.input(0) - op.input(1));
  return Both(op, for_x, -for_x);
});

Value HasLog(Value x) { return Op(DataTypeIsComplex(x.dtype()) ? "NotEqual" : "Greater", {x, 0.}); }

REGISTER_GRADIENT("Pow", [](const ForwardOp& op) {
  const Value x = op.input(0);
  const Value y = op.input(1);
  // Where x has no logarithm, the exponent is taken to have no effect.
  const Value log = Op("Log", {Where(HasLog(x), x, Like(1, x))});
  // x^0 is flat, also at zero, where x^-1 is infinite.
  const Value is_flat = Op("LogicalAnd", {Op("Equal", {x, 0.}), Op("Equal", {y, 0.})});
  const Value slope = y * Op("Pow", {x, Unmasked(is_flat, y - 1)});
  return Both(op, op.grad() * Conj(slope), op.grad() * Conj(op.output() * log));
});

// The ops that start with X give x f(y), or zero where x is zero. This is 0 where x is zero and
// f(y) is not a finite number, so that there is no slope, and otherwise 1.
Value HasSlope(Value x, Value is_finite) {
  return Cast(Op("LogicalOr", {Op("NotEqual", {x, 0.}), is_finite}), x.dtype());
}

REGISTER_GRADIENT("Xdivy", [](const ForwardOp& op) {
  const Value x = op.input(0);
  const Value y = op.input(1);
  return Both(op, op.grad() * Conj(Op("Xdivy", {HasSlope(x, Op("NotEqual", {y, 0.})), y})),
              op.grad() * Conj(Op("Xdivy", {-x, y * y})));
});

REGISTER_GRADIENTS({"Xlogy", "Xlog1py"}, [](const ForwardOp& op) {
  const Value x = op.input(0);
  const Value y = op.input(1);
  const Value argument = op.type() == "Xlogy" ? y : y + 1;
  return Both(op, op.grad() * Conj(Op(op.type(), {HasSlope(x, HasLog(argument)), y})),
              op.grad() * Conj(Op("Xdivy", {x, argument})));
});

REGISTER_GRADIENT("Atan2", [](const ForwardOp& op) {
  const Value y = op.input(0);
  const Value x = op.input(1);
  const Value scale = op.grad() / (x * x + y * y);
  return Both(op, x * scale, -y * scale);
});

REGISTER_GRADIENT("NextAfter", [](const ForwardOp& op) -> Gradients {
  return {Unbroadcast(op, 0, op.grad()), ZerosLike(op.input(1))};
});

REGISTER_GRADIENT("Cross", [](const ForwardOp& op) -> Gradients {
  return {Op("Cross", {op.input(1), op.grad()}), Op("Cross", {op.grad(), op.input(0)})};
});

REGISTER_GRADIENTS({"Igamma", "Igammac"}, [](const ForwardOp& op) {
  const Value a = op.input(0);
  const Value x = op.input(1);
  const Value gradient = op.type() == "Igamma" ? op.grad() : -op.grad();
  const DataType wide = a.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT;
  const Value slope_in_a = Cast(Op("IgammaGradA", {Cast(a, wide), Cast(x, wide)}), a.dtype());
  const Value density = Op("Exp", {Op("Xlogy", {a - 1, x}) - x - Op("Lgamma", {a})});
  return Both(op, gradient * slope_in_a, gradient * density);
});

// No op computes the derivatives of these three by any but their last input.

REGISTER_GRADIENT("Zeta", [](const ForwardOp& op) -> Gradients {
  RefuseIfWanted(op, 0);
  const Value x = op.input(0);
  return {{}, Unbroadcast(op, 1, op.grad() * -x * Op("Zeta", {x + 1, op.input(1)}))};
});

REGISTER_GRADIENT("Polygamma", [](const ForwardOp& op) -> Gradients {
  RefuseIfWanted(op, 0);
  return {{}, Unbroadcast(op, 1, op.grad() * Op("Polygamma", {op.input(0) + 1, op.input(1)}))};
});

REGISTER_GRADIENT("Betainc", [](const ForwardOp& op) -> Gradients {
  RefuseIfWanted(op, 0);
  RefuseIfWanted(op, 1);
  const Value a = op.input(0);
  const Value b = op.input(1);
  const Value x = op.input(2);
  const Value log_beta = Op("Lgamma", {a}) + Op("Lgamma", {b}) - Op("Lgamma", {a + b});
  const Value density =
      Op("Exp", {Op("Xlogy", {a - 1, x}) + Op("Xlog1py", {b - 1, -x}) - log_beta});
  return {{}, {}, Unbroadcast(op, 2, op.grad() * density)};
});

// A tie goes to the first input.
GradientFunction ChoosingBy(const char* comparison) {
  return [comparison](const ForwardOp& op) {
    const Value is_first = Op(comparison, {op.input(0), op.input(1)});
    return Both(op, Masked(is_first, op.grad()), Unmasked(is_first, op.grad()));
  };
}

REGISTER_GRADIENT("Maximum", ChoosingBy("GreaterEqual"));
REGISTER_GRADIENT("Minimum", ChoosingBy("LessEqual"));

REGISTER_GRADIENT("ClipByValue", [](const ForwardOp& op) -> Gradients {
  const Value is_below = Op("Less", {op.input(0), op.input(1)});
  const Value is_above = Op("Greater", {op.input(0), op.input(2)});
  return {Unmasked(Op("LogicalOr", {is_below, is_above}), op.grad()),
          SumLike(Masked(is_below, op.grad()), op.input(1)),
          SumLike(Masked(is_above, op.grad()), op.input(2))};
});

REGISTER_GRADIENT("Select", [](const ForwardOp& op) -> Gradients {
  const Value zeros = ZerosLike(op.grad());
  return {{},
          Op("Select", {op.input(0), op.grad(), zeros}),
          Op("Select", {op.input(0), zeros, op.grad()})};
});

REGISTER_GRADIENT("SelectV2", [](const ForwardOp& op) -> Gradients {
  return {{},
          Unbroadcast(op, 1, Masked(op.input(0), op.grad())),
          Unbroadcast(op, 2, Unmasked(op.input(0), op.grad()))};
});

Gradients BiasAddGradient(const ForwardOp& op) {
  return {op.grad(), Op("BiasAddGrad", {op.grad()}, op.attrs())};
}

REGISTER_GRADIENT("BiasAdd", BiasAddGradient);
REGISTER_GRADIENT("BiasAddV1", BiasAddGradient);

REGISTER_GRADIENT("BiasAddGrad", [](const ForwardOp& op) -> Gradients {
  return {Op("BiasAdd", {ZerosLike(op.input()), op.grad()}, op.attrs())};
});

}  // namespace
}  // namespace graphrun::build
