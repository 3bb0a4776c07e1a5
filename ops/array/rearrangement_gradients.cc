// The gradients of ops that move each element to one other place: each is the opposite move.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Gradients ReshapeGradient(const ForwardOp& op) { return {ReshapeLike(op.grad(), op.input())}; }

REGISTER_GRADIENT("Reshape", ReshapeGradient);
REGISTER_GRADIENT("ExpandDims", ReshapeGradient);
REGISTER_GRADIENT("Squeeze", ReshapeGradient);

REGISTER_GRADIENTS({"Transpose", "ConjugateTranspose"}, [](const ForwardOp& op) -> Gradients {
  const Value order =
      Op("FloorMod", {Cast(op.input(1), DT_INT32), Op("Maximum", {Rank(op.input()), 1})});
  return {Op(op.type(), {op.grad(), Op("InvertPermutation", {order})})};
});

REGISTER_GRADIENT("Roll", [](const ForwardOp& op) -> Gradients {
  return {Op("Roll", {op.grad(), -op.input(1), op.input(2)})};
});

// The opposite op takes the same other inputs and attrs.
GradientFunction UndoneBy(const char* opposite) {
  return [opposite](const ForwardOp& op) -> Gradients {
    std::vector<Operand> inputs = {op.grad()};
    for (int i = 1; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
    return {Op(opposite, inputs, op.attrs())};
  };
}

REGISTER_GRADIENT("Reverse", UndoneBy("Reverse"));
REGISTER_GRADIENT("ReverseV2", UndoneBy("ReverseV2"));
REGISTER_GRADIENT("ReverseSequence", UndoneBy("ReverseSequence"));
REGISTER_GRADIENT("SpaceToBatch", UndoneBy("BatchToSpace"));
REGISTER_GRADIENT("BatchToSpace", UndoneBy("SpaceToBatch"));
REGISTER_GRADIENT("SpaceToBatchND", UndoneBy("BatchToSpaceND"));
REGISTER_GRADIENT("BatchToSpaceND", UndoneBy("SpaceToBatchND"));
REGISTER_GRADIENT("SpaceToDepth", UndoneBy("DepthToSpace"));
REGISTER_GRADIENT("DepthToSpace", UndoneBy("SpaceToDepth"));
REGISTER_GRADIENT("Diag", UndoneBy("DiagPart"));
REGISTER_GRADIENT("DiagPart", UndoneBy("Diag"));
REGISTER_GRADIENT("MirrorPad", UndoneBy("MirrorPadGrad"));
REGISTER_GRADIENT("MirrorPadGrad", UndoneBy("MirrorPad"));
REGISTER_GRADIENT("CheckNumerics", UndoneBy("CheckNumerics"));
REGISTER_GRADIENT("CheckNumericsV2", UndoneBy("CheckNumericsV2"));

std::vector<Operand> AllGradients(const ForwardOp& op) {
  std::vector<Operand> gradients;
  for (int i = 0; i < op.num_outputs(); ++i) gradients.emplace_back(op.grad(i));
  return gradients;
}

// The outputs of a node, as the gradients for `count` inputs from `first` on.
Gradients ToInputs(Value parts, int first, int count) {
  Gradients gradients(first);
  for (int i = 0; i < count; ++i) gradients.emplace_back(parts.sibling(i));
  return gradients;
}

REGISTER_GRADIENT("Pack", [](const ForwardOp& op) {
  return ToInputs(Op("Unpack", {op.grad()}, {{"num", op.num_inputs()}, {"axis", op.attr("axis")}}),
                  0, op.num_inputs());
});

REGISTER_GRADIENT("Unpack", [](const ForwardOp& op) -> Gradients {
  return {Op("Pack", AllGradients(op), op.attrs())};
});

Gradients ConcatGradient(const ForwardOp& op) {
  const int count = op.num_inputs() - 1;
  const int first = op.type() == "Concat" ? 1 : 0;
  const Value given_axis =
      Op("Reshape", {Cast(op.input(first == 1 ? 0 : count), DT_INT32), Ints{}});
  const Value axis = Op("FloorMod", {given_axis, Rank(op.output())});
  std::vector<Operand> sizes;
  for (int i = 0; i < count; ++i)
    sizes.emplace_back(Op("GatherV2", {Shape(op.input(first + i)), axis, 0}));
  return ToInputs(Op("SplitV", {op.grad(), Op("Pack", sizes), axis}, {{"num_split", count}}), first,
                  count);
}

REGISTER_GRADIENT("Concat", ConcatGradient);
REGISTER_GRADIENT("ConcatV2", ConcatGradient);

Value Rejoined(const ForwardOp& op, Value axis) {
  if (op.num_outputs() == 1) return op.grad();
  std::vector<Operand> inputs = AllGradients(op);
  inputs.emplace_back(axis);
  return Op("ConcatV2", inputs);
}

REGISTER_GRADIENT("Split", [](const ForwardOp& op) -> Gradients {
  return {{}, Rejoined(op, op.input(0))};
});
REGISTER_GRADIENT("SplitV",
                  [](const ForwardOp& op) -> Gradients { return {Rejoined(op, op.input(2))}; });

}  // namespace
}  // namespace graphrun::build
