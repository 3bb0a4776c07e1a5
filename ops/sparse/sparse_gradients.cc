// The gradients of ops on sparse tensors. They are for the values; indices and shapes have none.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

REGISTER_GRADIENT("SparseToDense", [](const ForwardOp& op) -> Gradients {
  const Value for_values = SumOverCopies(op.grad(), op.input(2), [&op](Value numbers) {
    return Op(op.type(), {op.input(0), op.input(1), numbers, -1}, op.attrs());
  });
  return {{}, {}, for_values, SumAll(op.grad()) - SumAll(for_values)};
});

Gradients FilledRowsGradient(const ForwardOp& op) {
  const Value for_values = Op("GatherV2", {op.grad(1), op.output(3), 0});
  return {{}, for_values, {}, SumAll(op.grad(1)) - SumAll(for_values)};
}

REGISTER_GRADIENTS({"SparseFillEmptyRows", "RaggedFillEmptyRows"}, FilledRowsGradient);

// The op, on the first sparse input's indices and shape but with other values.
Value WithEntries(std::string_view type, const ForwardOp& op, Value values, Operand last_input,
                  AttrMap attrs = {}) {
  return Op(type, {op.input(0), values, op.input(2), std::move(last_input)}, std::move(attrs));
}

// 0, 1, 2, ... for the entries of the first sparse input.
Value EntryNumbers(const ForwardOp& op) { return Op("Range", {0, SizeAlong(op.input(0), 0), 1}); }

REGISTER_GRADIENT("SparseReorder", [](const ForwardOp& op) -> Gradients {
  const Value origins = Op(op.type(), {op.input(0), EntryNumbers(op), op.input(2)}).sibling(1);
  return {{}, Op("GatherV2", {op.grad(1), Op("InvertPermutation", {origins}), 0})};
});

REGISTER_GRADIENT("SparseSlice", [](const ForwardOp& op) -> Gradients {
  return {{}, Op("SparseSliceGrad", {op.grad(1), op.input(0), op.input(3), op.output(0)})};
});

REGISTER_GRADIENT("SparseAdd", [](const ForwardOp& op) -> Gradients {
  const Value for_a = Op("SparseAddGrad", {op.grad(1), op.input(0), op.input(3), op.output(0)});
  return {{}, for_a, {}, {}, for_a.sibling(1)};
});

REGISTER_GRADIENT("SparseTensorDenseAdd", [](const ForwardOp& op) -> Gradients {
  return {{}, Op("GatherNd", {op.grad(), op.input(0)}), {}, op.grad()};
});

// Sums a gradient for each entry over the entries that met the same element of the dense input.
Value SumForDense(const ForwardOp& op, Value gradient) {
  return SumOverCopies(gradient, op.input(3), [&op](Value numbers) {
    return WithEntries("SparseDenseCwiseAdd", op, ZerosLike(EntryNumbers(op)), numbers);
  });
}

REGISTER_GRADIENT("SparseDenseCwiseAdd", [](const ForwardOp& op) -> Gradients {
  return {{}, op.grad(), {}, SumForDense(op, op.grad())};
});

REGISTER_GRADIENT("SparseDenseCwiseMul", [](const ForwardOp& op) -> Gradients {
  return {{},
          WithEntries(op.type(), op, op.grad(), Conj(op.input(3))),
          {},
          SumForDense(op, op.grad() * Conj(op.input(1)))};
});

REGISTER_GRADIENT("SparseDenseCwiseDiv", [](const ForwardOp& op) -> Gradients {
  const Value for_values = WithEntries(op.type(), op, op.grad(), Conj(op.input(3)));
  return {{}, for_values, {}, SumForDense(op, -for_values * Conj(op.output()))};
});

REGISTER_GRADIENT("SparseReduceSum", [](const ForwardOp& op) -> Gradients {
  const Value shape = op.input(2);
  const Value rank = Op("Size", {shape});
  const Value axes = Op("FloorMod", {op.input(3), rank});
  const Value times_listed = Op("UnsortedSegmentSum", {Op("OnesLike", {axes}), axes, rank});
  const Value kept = Op("SelectV2", {Op("Equal", {times_listed, 0}), shape, Like(1, shape)});
  const Value indices = Op("Minimum", {op.input(0), kept - 1});
  return {{}, Op("GatherNd", {Op("Reshape", {op.grad(), kept}), indices})};
});

REGISTER_GRADIENT("SparseSoftmax", [](const ForwardOp& op) -> Gradients {
  const Value y = op.output();
  const Value sums = WithEntries("SparseReduceSum", op, op.grad() * y, -1, {{"keep_dims", true}});
  return {{}, WithEntries("SparseDenseCwiseAdd", op, op.grad(), -sums) * y};
});

REGISTER_GRADIENT("SparseTensorDenseMatMul", [](const ForwardOp& op) -> Gradients {
  const bool adjoint_a = op.attr("adjoint_a").b();
  const auto like_b = [&op](Value matrix) {
    return op.attr("adjoint_b").b() ? Op("ConjugateTranspose", {matrix, Ints{1, 0}}) : matrix;
  };
  const auto rows_at = [&op](Value matrix, int coordinate) {
    return Op("GatherV2", {matrix, Op("GatherV2", {op.input(0), coordinate, 1}), 0});
  };
  const Value terms =
      rows_at(op.grad(), adjoint_a ? 1 : 0) * Conj(rows_at(like_b(op.input(3)), adjoint_a ? 0 : 1));
  const Value for_values = Op("Sum", {terms, 1});
  return {{},
          adjoint_a ? Conj(for_values) : for_values,
          {},
          like_b(WithEntries(op.type(), op, op.input(1), op.grad(), {{"adjoint_a", !adjoint_a}}))};
});

// The inputs are all the indices, then all the values, then all the shapes.
REGISTER_GRADIENT("SparseConcat", [](const ForwardOp& op) {
  const int count = op.num_inputs() / 3;
  std::vector<Operand> inputs;
  for (int i = 0; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
  std::vector<Operand> sizes;
  Value total = op.builder().Scalar(0, DT_INT32);
  for (int i = count; i < 2 * count; ++i) {
    const Value size = Op("Size", {op.input(i)});
    inputs[i] = Op("Range", {0, size, 1}) + total;
    sizes.emplace_back(size);
    total = total + size;
  }
  const Value origins = Op(op.type(), inputs, op.attrs()).sibling(1);
  const Value parts =
      Op("SplitV", {Op("UnsortedSegmentSum", {op.grad(1), origins, total}), Op("Pack", sizes), 0},
         {{"num_split", count}});
  Gradients gradients(count);
  for (int i = 0; i < count; ++i) gradients.emplace_back(parts.sibling(i));
  return gradients;
});

}  // namespace
}  // namespace graphrun::build
