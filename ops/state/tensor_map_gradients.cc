// The gradient for a map is a map, in which a missing key stands for zeros.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

Value MapOfOne(const ForwardOp& op, Value value) {
  return Op("TensorMapInsert", {op.builder().Op("EmptyTensorMap", {}), op.input(1), value});
}

REGISTER_GRADIENT("TensorMapLookup",
                  [](const ForwardOp& op) -> Gradients { return {MapOfOne(op, op.grad())}; });

// Adding zeros makes sure that the key is there.
REGISTER_GRADIENT("TensorMapInsert", [](const ForwardOp& op) -> Gradients {
  const Value map = Op("AddN", {op.grad(), MapOfOne(op, ZerosLike(op.input(2)))});
  return {Op("TensorMapErase", {map, op.input(1)}, op.attrs()),
          {},
          Op("TensorMapLookup", {map, op.input(1)}, op.attrs())};
});

// Likewise, any value will do for one that is erased at once.
REGISTER_GRADIENT("TensorMapErase", [](const ForwardOp& op) -> Gradients {
  const Value key = op.input(1);
  return {Op("TensorMapErase", {Op("TensorMapInsert", {op.grad(), key, key}), key}, op.attrs())};
});

REGISTER_GRADIENTS({"EmptyTensorMap", "TensorMapStackKeys"}, nullptr);

}  // namespace
}  // namespace graphrun::build
