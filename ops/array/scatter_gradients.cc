// The gradients of ops that put elements at given indices. An update that a later one overwrites
// has no effect, and gets zeros.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Value AtIndices(const ForwardOp& op, Value tensor) { return Op("GatherNd", {tensor, op.input(1)}); }

REGISTER_GRADIENT("ScatterNd", [](const ForwardOp& op) -> Gradients {
  return {{}, Op("GatherNd", {op.grad(), op.input(0)})};
});

REGISTER_GRADIENTS({"TensorScatterAdd", "ScatterNdNonAliasingAdd"},
                   [](const ForwardOp& op) -> Gradients {
                     return {op.grad(), {}, AtIndices(op, op.grad())};
                   });

REGISTER_GRADIENT("TensorScatterSub", [](const ForwardOp& op) -> Gradients {
  return {op.grad(), {}, -AtIndices(op, op.grad())};
});

REGISTER_GRADIENT("TensorScatterUpdate", [](const ForwardOp& op) -> Gradients {
  const auto update = [&op](Value numbers) {
    return Op(op.type(), {Op("Fill", {Shape(op.input(0)), -1}), op.input(1), numbers});
  };
  return {Op(op.type(), {op.grad(), op.input(1), ZerosLike(op.input(2))}),
          {},
          SumOverCopies(op.grad(), op.input(2), update)};
});

// Elements that tie share the gradient.
REGISTER_GRADIENTS({"TensorScatterMax", "TensorScatterMin"}, [](const ForwardOp& op) -> Gradients {
  const auto equal = [](Value a, Value b) { return Cast(Op("Equal", {a, b}), a.dtype()); };
  const Value stays = equal(op.input(0), op.output());
  const Value wins = equal(op.input(2), AtIndices(op, op.output()));
  const Value share = op.grad() / Op("TensorScatterAdd", {stays, op.input(1), wins});
  return {share * stays, {}, AtIndices(op, share) * wins};
});

REGISTER_GRADIENT("TensorStridedSliceUpdate", [](const ForwardOp& op) -> Gradients {
  const Value slice =
      Op("StridedSlice", {op.grad(), op.input(1), op.input(2), op.input(3)}, op.attrs());
  const Value rest = Op(
      op.type(), {op.grad(), op.input(1), op.input(2), op.input(3), ZerosLike(slice)}, op.attrs());
  return {rest, {}, {}, {}, SumLike(slice, op.input(4))};
});

REGISTER_GRADIENTS({"DynamicStitch", "ParallelDynamicStitch"}, [](const ForwardOp& op) {
  const int count = op.num_inputs() / 2;
  std::vector<Operand> pieces;
  std::vector<Operand> sizes;
  for (int i = 0; i < count; ++i) {
    pieces.emplace_back(Op("Reshape", {op.input(i), Ints{-1}}));
    sizes.emplace_back(Op("Size", {op.input(i)}));
  }
  pieces.emplace_back(0);
  const Value indices = count == 1 ? std::get<Value>(pieces[0].contents) : Op("ConcatV2", pieces);
  const Value rows = WithoutOverwritten(Op("GatherV2", {op.grad(), indices, 0}), indices);
  const Value parts = Op("SplitV", {rows, Op("Pack", sizes), 0}, {{"num_split", count}});
  Gradients gradients(count);
  for (int i = 0; i < count; ++i)
    gradients.emplace_back(ReshapeLike(parts.sibling(i), op.input(count + i)));
  return gradients;
});

REGISTER_GRADIENT("DynamicPartition", [](const ForwardOp& op) -> Gradients {
  const Value partitions = op.input(1);
  const Value numbers = ReshapeLike(Op("Range", {0, Op("Size", {partitions}), 1}), partitions);
  const Value origins = Op("DynamicPartition", {numbers, partitions}, op.attrs());
  std::vector<Operand> inputs;
  for (int i = 0; i < op.num_outputs(); ++i) inputs.emplace_back(origins.sibling(i));
  for (int i = 0; i < op.num_outputs(); ++i) inputs.emplace_back(op.grad(i));
  return {ReshapeLike(Op("DynamicStitch", inputs, {{"N", op.num_outputs()}}), op.input())};
});

}  // namespace
}  // namespace graphrun::build
