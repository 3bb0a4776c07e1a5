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

// An operand in the dtype of the product.
Value Factor(const ForwardOp& op, int index) { return Cast(op.input(index), op.output().dtype()); }

REGISTER_GRADIENTS({"MatMul", "SparseMatMul"}, [](const ForwardOp& op) -> Gradients {
  const auto [for_a, for_b] = ProductGradients(
      Conj(Factor(op, 0)), op.attr("transpose_a").b(), Conj(Factor(op, 1)),
      op.attr("transpose_b").b(), op.grad(), [](Value a, bool flips_a, Value b, bool flips_b) {
        return Op("MatMul", {a, b}, {{"transpose_a", flips_a}, {"transpose_b", flips_b}});
      });
  return {Cast(for_a, op.input(0).dtype()), Cast(for_b, op.input(1).dtype())};
});

Gradients BatchMatMulGradient(const ForwardOp& op) {
  const bool broadcasts = op.type() != "BatchMatMul";
  const auto [for_a, for_b] =
      ProductGradients(Factor(op, 0), op.attr("adj_x").b(), Factor(op, 1), op.attr("adj_y").b(),
                       op.grad(), [broadcasts](Value a, bool flips_a, Value b, bool flips_b) {
                         return Op(broadcasts ? "BatchMatMulV2" : "BatchMatMul", {a, b},
                                   {{"adj_x", flips_a}, {"adj_y", flips_b}});
                       });
  if (!broadcasts) return {for_a, for_b};
  const auto fitted = [](Value gradient, Value x) { return Cast(SumLike(gradient, x), x.dtype()); };
  return {fitted(for_a, op.input(0)), fitted(for_b, op.input(1))};
}

REGISTER_GRADIENTS({"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"}, BatchMatMulGradient);

}  // namespace
}  // namespace graphrun::build
