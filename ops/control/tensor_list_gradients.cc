// The gradient for a list is a list of the same length, and that for an optional an optional.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Value Length(Value list) { return Op("TensorListLength", {list}); }

// A list like the op's first input, with no element set.
Value UnsetLike(const ForwardOp& op) {
  const Value shape = Op("TensorListElementShape", {op.input()}, {{"shape_type", DT_INT32}});
  return Op("TensorListReserve", {shape, Length(op.input())}, op.attrs());
}

// The rows of the op's input `rows` went to `indices`.
Value GatherRows(const ForwardOp& op, int rows, Value indices) {
  return WithoutOverwritten(
      Op("TensorListGather", {op.grad(), indices, RowShape(op.input(rows))}, op.attrs()), indices);
}

REGISTER_GRADIENT("TensorListPushBack", [](const ForwardOp& op) -> Gradients {
  const Value rest = Op("TensorListPopBack", {op.grad(), Shape(op.input(1))}, op.attrs());
  return {rest, rest.sibling(1)};
});

REGISTER_GRADIENT("TensorListPopBack", [](const ForwardOp& op) -> Gradients {
  const Value rest =
      op.incoming(0) ? op.grad(0) : Op("TensorListReserve", {-1, Length(op.output(0))}, op.attrs());
  return {Op("TensorListPushBack", {rest, op.grad(1)})};
});

REGISTER_GRADIENT("TensorListStack", [](const ForwardOp& op) -> Gradients {
  return {Op("TensorListFromTensor", {op.grad(), -1})};
});

REGISTER_GRADIENT("TensorListFromTensor", [](const ForwardOp& op) -> Gradients {
  return {Op("TensorListStack", {op.grad(), RowShape(op.input())}, op.attrs())};
});

Gradients ListConcatGradient(const ForwardOp& op) {
  return {Op("TensorListSplit", {op.grad(), -1, op.output(1)})};
}

REGISTER_GRADIENT("TensorListConcat", ListConcatGradient);
REGISTER_GRADIENT("TensorListConcatV2", ListConcatGradient);

REGISTER_GRADIENT("TensorListSplit", [](const ForwardOp& op) -> Gradients {
  const Value shape = Op("ConcatV2", {Ints{-1}, RowShape(op.input()), 0});
  return {Op("TensorListConcatV2", {op.grad(), shape, op.input(2)}, op.attrs())};
});

REGISTER_GRADIENT("TensorListGetItem", [](const ForwardOp& op) -> Gradients {
  return {Op("TensorListSetItem", {UnsetLike(op), op.input(1), op.grad()})};
});

REGISTER_GRADIENT("TensorListSetItem", [](const ForwardOp& op) -> Gradients {
  const Value item =
      Op("TensorListGetItem", {op.grad(), op.input(1), Shape(op.input(2))}, op.attrs());
  Value rest = Op("TensorListSetItem", {op.grad(), op.input(1), ZerosLike(item)});
  if (op.attr("resize_if_index_out_of_bounds").b())
    rest = Op("TensorListResize", {rest, Length(op.input())});
  return {rest, {}, item};
});

REGISTER_GRADIENT("TensorListResize", [](const ForwardOp& op) -> Gradients {
  return {Op("TensorListResize", {op.grad(), Length(op.input())})};
});

REGISTER_GRADIENT("TensorListGather", [](const ForwardOp& op) -> Gradients {
  // An element may have been gathered more than once.
  const Value indices = Op("Unique", {Op("Reshape", {op.input(1), Ints{-1}})});
  const Value rows =
      Op("UnsortedSegmentSum", {op.grad(), indices.sibling(1), Op("Size", {indices})});
  return {Op("TensorListScatterIntoExistingList", {UnsetLike(op), rows, indices})};
});

Gradients ListScatterGradient(const ForwardOp& op) { return {GatherRows(op, 0, op.input(1))}; }

REGISTER_GRADIENT("TensorListScatter", ListScatterGradient);
REGISTER_GRADIENT("TensorListScatterV2", ListScatterGradient);

REGISTER_GRADIENT("TensorListScatterIntoExistingList", [](const ForwardOp& op) -> Gradients {
  const Value rows = GatherRows(op, 1, op.input(2));
  const Value rest =
      Op("TensorListScatterIntoExistingList", {op.grad(), ZerosLike(rows), op.input(2)});
  return {Op("TensorListResize", {rest, Length(op.input())}), rows};
});

REGISTER_GRADIENT("OptionalFromValue", [](const ForwardOp& op) -> Gradients {
  const AttrMap attrs = {{"output_types", op.attr("Toutput_types")},
                         {"output_shapes", std::vector<PartialTensorShape>(op.num_inputs())}};
  const Value first = Op("OptionalGetValue", {op.grad()}, attrs);
  Gradients gradients;
  for (int i = 0; i < op.num_inputs(); ++i) gradients.emplace_back(first.sibling(i));
  return gradients;
});

REGISTER_GRADIENT("OptionalGetValue", [](const ForwardOp& op) -> Gradients {
  std::vector<Operand> components;
  for (int i = 0; i < op.num_outputs(); ++i) components.emplace_back(op.grad(i));
  return {Op("OptionalFromValue", components)};
});

}  // namespace
}  // namespace graphrun::build
