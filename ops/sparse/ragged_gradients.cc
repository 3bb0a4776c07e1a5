// The gradients of ops on ragged and other composite tensors. That for a variant is a variant with
// the same parts.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

REGISTER_GRADIENT("RaggedTensorToTensor", [](const ForwardOp& op) -> Gradients {
  const auto convert = [&op](Value values, Value fallback) {
    std::vector<Operand> inputs = {op.input(0), values, fallback};
    for (int i = 3; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
    return Op("RaggedTensorToTensor", inputs, op.attrs());
  };
  const Value values = op.input(1);
  const Value is_padding = convert(ZerosLike(values), Like(1, values));
  return {{},
          SumOverCopies(op.grad(), values,
                        [&](Value numbers) { return convert(numbers, Like(-1, numbers)); }),
          SumLike(op.grad() * is_padding, op.input(2))};
});

// For an op whose first `splits` inputs are row splits, and whose next is the values.
Gradients ForFlatValues(int64_t splits, Gradient gradient) {
  Gradients gradients(splits);
  gradients.push_back(gradient);
  return gradients;
}

REGISTER_GRADIENT("RaggedTensorToSparse", [](const ForwardOp& op) {
  const int splits = op.num_inputs() - 1;
  return ForFlatValues(splits, ReshapeLike(op.grad(1), op.input(splits)));
});

REGISTER_GRADIENT("RaggedGather", [](const ForwardOp& op) {
  const int splits = op.num_inputs() - 2;
  const int result = op.num_outputs() - 1;
  const Value rows = SizeAlong(op.input(splits), 0);
  std::vector<Operand> inputs;
  for (int i = 0; i < op.num_inputs(); ++i)
    inputs.emplace_back(i == splits ? Op("Range", {0, rows, 1}) : op.input(i));
  AttrMap attrs = op.attrs();
  attrs.Set("Tvalues", DT_INT32);
  const Value origins = Op(op.type(), inputs, std::move(attrs)).sibling(result);
  return ForFlatValues(splits, Gradient::Rows(op.grad(result), origins, rows));
});

REGISTER_GRADIENT("RaggedTensorToVariant", [](const ForwardOp& op) {
  const int splits = op.num_inputs() - 1;
  AttrMap attrs = op.attrs();
  attrs.Set("input_ragged_rank", -1);
  attrs.Set("output_ragged_rank", splits);
  const Value values = Op("RaggedTensorFromVariant", {op.grad()}, std::move(attrs)).sibling(splits);
  return ForFlatValues(splits, ReshapeLike(values, op.input(splits)));
});

REGISTER_GRADIENT("RaggedTensorFromVariant", [](const ForwardOp& op) -> Gradients {
  const int splits = op.num_outputs() - 1;
  const int inner_splits = static_cast<int>(op.attr("input_ragged_rank").i());
  const int rank = inner_splits >= 0 && splits > 0 ? splits - inner_splits : op.input().rank();
  if (rank < 0) throw BuildError(errors::InvalidArgument("the rank of its input must be known"));
  // The splits of all but the last axis of the variants only restate their shape.
  std::vector<Operand> inputs;
  for (int i = std::max(rank - 1, 0); i < splits; ++i) inputs.emplace_back(op.output(i));
  AttrMap attrs = op.attrs();
  attrs.Set("RAGGED_RANK", std::ssize(inputs));
  attrs.Set("batched_input", rank > 0);
  inputs.emplace_back(op.grad(splits));
  const Value encoded = Op("RaggedTensorToVariant", inputs, std::move(attrs));
  return {rank > 1 ? ReshapeLike(encoded, op.input()) : encoded};
});

REGISTER_GRADIENT("CompositeTensorVariantFromComponents", [](const ForwardOp& op) {
  const Value first = Op("CompositeTensorVariantToComponents", {op.grad()}, op.attrs());
  Gradients gradients;
  for (int i = 0; i < op.num_inputs(); ++i) gradients.emplace_back(first.sibling(i));
  return gradients;
});

REGISTER_GRADIENT("CompositeTensorVariantToComponents", [](const ForwardOp& op) -> Gradients {
  std::vector<Operand> components;
  for (int i = 0; i < op.num_outputs(); ++i) components.emplace_back(op.grad(i));
  return {Op("CompositeTensorVariantFromComponents", components, op.attrs())};
});

}  // namespace
}  // namespace graphrun::build
