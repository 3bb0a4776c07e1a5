// The gradients of ops that leave out elements, repeat them, or make up new ones.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

REGISTER_GRADIENT("Slice", [](const ForwardOp& op) -> Gradients {
  const Value before = op.input(1);
  const Value after =
      Shape(op.input(), before.dtype()) - Shape(op.output(), before.dtype()) - before;
  return {Op("Pad", {op.grad(), Op("Pack", {before, after}, {{"axis", 1}})})};
});

REGISTER_GRADIENT("StridedSlice", [](const ForwardOp& op) -> Gradients {
  const Value shape = Shape(op.input(), op.input(1).dtype());
  return {Op("StridedSliceGrad", {shape, op.input(1), op.input(2), op.input(3), op.grad()},
             op.attrs())};
});

REGISTER_GRADIENT("StridedSliceGrad", [](const ForwardOp& op) -> Gradients {
  return {{},
          {},
          {},
          {},
          Op("StridedSlice", {op.grad(), op.input(1), op.input(2), op.input(3)}, op.attrs())};
});

Gradients PadGradient(const ForwardOp& op) {
  const Value paddings = op.input(1);
  const Value before = Op("Unpack", {paddings}, {{"num", 2}, {"axis", 1}});
  const Value inner = Op("Slice", {op.grad(), before, Shape(op.input(), paddings.dtype())});
  if (op.num_inputs() == 2) return {inner};
  const Value border = Op("PadV2", {ZerosLike(inner), paddings, 1.});
  return {inner, {}, SumAll(op.grad() * border)};
}

REGISTER_GRADIENT("Pad", PadGradient);
REGISTER_GRADIENT("PadV2", PadGradient);

// Each dimension of the result is split into the copy's number and the place within it.
REGISTER_GRADIENT("Tile", [](const ForwardOp& op) -> Gradients {
  const Value pairs = Op("Pack", {Cast(op.input(1), DT_INT32), Shape(op.input())}, {{"axis", 1}});
  const Value split = Op("Reshape", {op.grad(), Op("Reshape", {pairs, Ints{-1}})});
  return {Op("Sum", {split, Axes(op.input()) * 2})};
});

REGISTER_GRADIENT("TileGrad", [](const ForwardOp& op) -> Gradients {
  return {Op("Tile", {op.grad(), op.input(1)})};
});

REGISTER_GRADIENT("BroadcastTo", [](const ForwardOp& op) -> Gradients {
  return {SumLike(op.grad(), op.input())};
});

REGISTER_GRADIENT("Fill", [](const ForwardOp& op) -> Gradients {
  return {{}, ReshapeLike(SumAll(op.grad()), op.input(1))};
});

// Gathering whole rows gives a sparse gradient, whose size does not depend on the table's.
Gradients GatherGradient(const ForwardOp& op, Value axis, int64_t batch_dims) {
  const Value table = op.input(0);
  const Value indices = op.input(1);
  if (batch_dims == 0 && axis.integers() == Dims{0}) {
    const Value flat = Op("Reshape", {indices, Ints{-1}});
    const Value rows =
        Op("Reshape", {op.grad(), Op("ConcatV2", {Shape(flat), RowShape(table), 0})});
    return {Gradient::Rows(rows, flat, SizeAlong(table, 0))};
  }
  const auto gather = [&](Value numbers) {
    return Op("GatherV2", {numbers, indices, axis}, {{"batch_dims", batch_dims}});
  };
  return {SumOverCopies(op.grad(), table, gather)};
}

REGISTER_GRADIENT("Gather", [](const ForwardOp& op) {
  return GatherGradient(op, op.builder().Scalar(0, DT_INT32), 0);
});

REGISTER_GRADIENT("GatherV2", [](const ForwardOp& op) {
  return GatherGradient(op, op.input(2), op.attr("batch_dims").i());
});

REGISTER_GRADIENT("ResourceGather", [](const ForwardOp& op) {
  const int64_t batch_dims = op.attr("batch_dims").i();
  return GatherGradient(op, op.builder().Constant(Tensor::Scalar(batch_dims)), batch_dims);
});

Gradients GatherNdGradient(const ForwardOp& op) {
  const DataType dtype = op.input(1).dtype() == DT_INT64 ? DT_INT64 : DT_INT32;
  return {Op("ScatterNd", {Cast(op.input(1), dtype), op.grad(), Shape(op.input(), dtype)})};
}

REGISTER_GRADIENT("GatherNd", GatherNdGradient);
REGISTER_GRADIENT("ResourceGatherNd", GatherNdGradient);

REGISTER_NOT_DIFFERENTIABLE("ZerosLike");
REGISTER_NOT_DIFFERENTIABLE("OnesLike");

REGISTER_GRADIENT("OneHot", [](const ForwardOp& op) -> Gradients {
  const Value g = op.grad();
  const Value is_on = Op("OneHot", {op.input(0), op.input(1), Like(1, g), Like(0, g)}, op.attrs());
  return {{}, {}, SumAll(g * is_on), SumAll(g * (1 - is_on))};
});

// The sum of i g[i], for a vector.
Value FirstMoment(Value g) {
  return SumAll(g * Cast(Op("Range", {0, SizeAlong(g, 0), 1}), g.dtype()));
}

REGISTER_GRADIENT("Range", [](const ForwardOp& op) -> Gradients {
  return {ReshapeLike(SumAll(op.grad()), op.input(0)), ZerosLike(op.input(1)),
          ReshapeLike(FirstMoment(op.grad()), op.input(2))};
});

REGISTER_GRADIENT("LinSpace", [](const ForwardOp& op) -> Gradients {
  const Value g = op.grad();
  const Value steps = Op("Maximum", {SizeAlong(g, 0) - 1, 1});
  const Value for_stop = FirstMoment(g) / Cast(steps, g.dtype());
  return {SumAll(g) - for_stop, for_stop};
});

}  // namespace
}  // namespace graphrun::build
