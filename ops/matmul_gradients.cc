// The gradients of matrix products.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// For a product of a and b, each of which may have been flipped. `product` flips likewise.
std::pair<Value, Value> ProductGradients(
    Value a, bool flips_a, Value b, bool flips_b, Value gradient,
    absl::FunctionRef<Value(Value, bool, Value, bool)> product) {
  return {flips_a ? product(b, flips_b, gradient, true) : product(gradient, false, b, !flips_b),
          flips_b ? product(gradient, true, a, flips_a) : product(a, !flips_a, gradient, false)};
}

REGISTER_GRADIENT("MatMul", [](const ForwardOp& op) -> Gradients {
  const auto [for_a, for_b] = ProductGradients(
      Conj(op.input(0)), op.attr("transpose_a").b(), Conj(op.input(1)), op.attr("transpose_b").b(),
      op.grad(), [](Value a, bool flips_a, Value b, bool flips_b) {
        return Op("MatMul", {a, b}, {{"transpose_a", flips_a}, {"transpose_b", flips_b}});
      });
  return {for_a, for_b};
});

Gradients BatchMatMulGradient(const ForwardOp& op) {
  const auto [for_a, for_b] =
      ProductGradients(op.input(0), op.attr("adj_x").b(), op.input(1), op.attr("adj_y").b(),
                       op.grad(), [&op](Value a, bool flips_a, Value b, bool flips_b) {
                         return Op(op.type(), {a, b}, {{"adj_x", flips_a}, {"adj_y", flips_b}});
                       });
  if (op.type() == "BatchMatMul") return {for_a, for_b};  // It does not broadcast.
  return {SumLike(for_a, op.input(0)), SumLike(for_b, op.input(1))};
}

REGISTER_GRADIENT("BatchMatMul", BatchMatMulGradient);
REGISTER_GRADIENT("BatchMatMulV2", BatchMatMulGradient);

}  // namespace
}  // namespace graphrun::build
