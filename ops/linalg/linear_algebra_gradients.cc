// The gradients of ops on batches of matrices. The deprecated Batch* ops share those of today's.
#include "ops/linalg/matrix_terms.h"

namespace graphrun::build {
namespace {

// The op is defined on symmetric matrices, so its gradient is one.
Gradients CholeskyGradient(const ForwardOp& op) {
  return {ThroughCholesky(op.output(), op.grad())};
}

Gradients InverseGradient(const ForwardOp& op) {
  const Value y = op.output();
  if (op.attr("adjoint").b()) return {-Product(y, AdjointTimes(op.grad(), y))};
  return {-AdjointTimes(y, TimesAdjoint(op.grad(), y))};
}

Gradients DeterminantGradient(const ForwardOp& op) {
  return {AsColumn(AsColumn(op.grad() * Conj(op.output()))) *
          Op("MatrixInverse", {op.input()}, {{"adjoint", true}})};
}

// The logarithm is real, whatever its dtype. The sign of a complex determinant turns with it.
Gradients LogDeterminantGradient(const ForwardOp& op) {
  Value weight = 0.5 * (op.grad(1) + Conj(op.grad(1)));
  if (op.incoming(0) && DataTypeIsComplex(weight.dtype())) {
    const Value turn = op.grad(0) * Conj(op.output(0));
    weight = weight + 0.5 * (turn - Conj(turn));
  }
  return {AsColumn(AsColumn(weight)) * Op("MatrixInverse", {op.input()}, {{"adjoint", true}})};
}

// The first columns of a wide matrix fix q. The others are just multiplied by its adjoint.
Gradients QrGradient(const ForwardOp& op) {
  const PartialTensorShape shape = op.input().shape();
  const DimsView sizes = shape.dim_sizes();
  const bool may_be_tall =
      sizes.size() < 2 || sizes.last(2)[0] < 0 || sizes.last(2)[0] > sizes.back();
  if (op.attr("full_matrices").b() && may_be_tall) {
    throw BuildError(
        errors::Unimplemented("its full matrices have a gradient only where there are known to be "
                              "no more rows than columns"));
  }
  const Value q = op.output(0);
  const Value inner = SizeAlong(q, -1);
  const Value columns = SizeAlong(op.input(), -1);
  const Value triangle = Columns(op.output(1), 0, inner);
  const Value for_rest = Columns(op.grad(1), inner, columns);
  const Value for_q = op.grad(0) + TimesAdjoint(Columns(op.input(), inner, columns), for_rest);
  const Value half = LowerWithHalfDiagonal(TimesAdjoint(triangle, Columns(op.grad(1), 0, inner)) -
                                           AdjointTimes(for_q, q));
  const Value for_first =
      Op("MatrixTriangularSolve", {triangle, Adjoint(for_q + Product(q, half + Adjoint(half)))},
         {{"lower", false}});
  return {Op("ConcatV2", {Adjoint(for_first), Product(q, for_rest), -1})};
}

Gradients SolveGradient(const ForwardOp& op) {
  const auto [for_a, for_b] = SolveGradients(op, "MatrixSolve");
  return {for_a, for_b};
}

Gradients TriangularSolveGradient(const ForwardOp& op) {
  const auto [for_a, for_b] = SolveGradients(op, "MatrixTriangularSolve");
  const Value triangle = op.attr("lower").b() ? Band(for_a, -1, 0) : Band(for_a, 0, -1);
  return {SumLike(triangle, op.input(0)), SumLike(for_b, op.input(1))};
}

// The normal equations are those of the smaller side, since the others are singular.
Gradients LeastSquaresGradient(const ForwardOp& op) {
  if (!op.attr("fast").b())
    throw BuildError(errors::Unimplemented("it has no gradient unless `fast` is true"));
  const Value b = op.input(1);
  const Value x = op.output();
  const auto solve = [&op](Value gram, Value right) {
    const Value regularized =
        Op("MatrixSetDiag", {gram, Diagonal(gram) + Cast(op.input(2), gram.dtype())});
    return Op("MatrixSolve", {regularized, right});
  };
  const Value is_tall =
      Op("GreaterEqual", {SizeAlong(op.input(0), -2), SizeAlong(op.input(0), -1)});
  const Value wide = Op("Switch", {op.input(0), is_tall});
  const Value tall = wide.sibling(1);

  const Value z = solve(AdjointTimes(tall, tall), op.grad());
  const Value for_tall_b = Product(tall, z);
  const Value for_tall = TimesAdjoint(b - Product(tall, x), z) - TimesAdjoint(for_tall_b, x);

  const Value gram = TimesAdjoint(wide, wide);
  const Value for_wide_b = solve(gram, Product(wide, op.grad()));
  const Value dual = solve(gram, b);
  const Value for_wide =
      TimesAdjoint(dual, op.grad() - AdjointTimes(wide, for_wide_b)) - TimesAdjoint(for_wide_b, x);

  const Value shrinkage = Op("Merge", {SumAll(Conj(z) * x), SumAll(Conj(for_wide_b) * dual)});
  return {Op("Merge", {for_tall, for_wide}), Op("Merge", {for_tall_b, for_wide_b}),
          -Cast(shrinkage, op.input(2).dtype())};
}

// The op reads the lower triangle alone.
Gradients EigenGradient(const ForwardOp& op) {
  const bool has_vectors = op.attr("compute_v").b();
  const Value v = has_vectors ? op.output(1) : Op("SelfAdjointEigV2", {op.input()}).sibling(1);
  Value inner = Op("MatrixDiag", {op.grad(0)});
  if (has_vectors && op.incoming(1))
    inner = inner + InverseGaps(op.output(0)) * AdjointTimes(v, op.grad(1));
  const Value full = Product(v, TimesAdjoint(inner, v));
  return {LowerWithHalfDiagonal(full + Adjoint(full))};
}

Gradients SvdGradient(const ForwardOp& op) {
  const bool has_vectors = op.attr("compute_uv").b() && (op.incoming(1) || op.incoming(2));
  // The singular values are real, whatever their dtype.
  const Value for_values = Op("MatrixDiag", {0.5 * (op.grad(0) + Conj(op.grad(0)))});
  if (!has_vectors) {
    const Value thin = Op("Svd", {op.input()});
    return {Product(thin.sibling(1), TimesAdjoint(for_values, thin.sibling(2)))};
  }
  const PartialTensorShape shape = op.input().shape();
  const DimsView sizes = shape.dim_sizes();
  const bool is_square =
      sizes.size() >= 2 && sizes.back() >= 0 && sizes.back() == sizes[sizes.size() - 2];
  if (op.attr("full_matrices").b() && !is_square) {
    throw BuildError(errors::Unimplemented(
        "its full matrices have a gradient only where they are known to be square"));
  }
  const Value s = op.output(0);
  const Value u = op.output(1);
  const Value v = op.output(2);
  const Value within_u = AdjointTimes(u, op.grad(1));
  const Value within_v = AdjointTimes(v, op.grad(2));
  const Value gaps = InverseGaps(s * s);
  const Value turn_u = within_u - Adjoint(within_u);
  const Value phases = Op("MatrixDiag", {Op("DivNoNan", {0.5 * Diagonal(turn_u), s})});
  const Value inner = for_values + phases +
                      gaps * (turn_u * AsRow(s) + AsColumn(s) * (within_v - Adjoint(within_v)));
  // What the gradients have outside the spans of u and of v.
  const Value outside_u = Op("DivNoNan", {op.grad(1) - Product(u, within_u), AsRow(s)});
  const Value outside_v = Op("DivNoNan", {op.grad(2) - Product(v, within_v), AsRow(s)});
  return {TimesAdjoint(Product(u, inner) + outside_u, v) + TimesAdjoint(u, outside_v)};
}

Gradients BandPartGradient(const ForwardOp& op) {
  return {Op("MatrixBandPart", {op.grad(), op.input(1), op.input(2)})};
}

// The diagonal ops of the same version as `op`, for its band, which is at input `k` if it has one.
class Diagonals {
 public:
  Diagonals(const ForwardOp& op, int k) : op_(op) {
    if (op.num_inputs() <= k) return;
    band_ = op.input(k);
    version_ = op.type().substr(op.type().size() - 2);
  }

  Value Get(Value matrices) const {
    if (!band_) return Diagonal(matrices);
    return Op("MatrixDiagPart" + version_, {matrices, band_, 0.}, op_.attrs());
  }

  Value Set(Value matrices, Value diagonals) const {
    if (!band_) return Op("MatrixSetDiag", {matrices, diagonals});
    return Op("MatrixSetDiag" + version_, {matrices, diagonals, band_}, op_.attrs());
  }

 private:
  const ForwardOp& op_;
  Value band_;
  std::string version_;
};

// From their second versions on, these two ops take a padding value last.
Gradients WithGradientForPadding(const ForwardOp& op, Value for_input) {
  const int last = op.num_inputs() - 1;
  if (last == 0 || !op.wants(last)) return {for_input};
  std::vector<Operand> inputs = {ZerosLike(op.input(0))};
  for (int i = 1; i < last; ++i) inputs.emplace_back(op.input(i));
  inputs.emplace_back(1.);
  Gradients gradients(op.num_inputs());
  gradients.front() = for_input;
  gradients.back() = SumAll(op.grad() * Op(op.type(), inputs, op.attrs()));
  return gradients;
}

Gradients DiagGradient(const ForwardOp& op) {
  return WithGradientForPadding(op, Diagonals(op, 1).Get(op.grad()));
}

Gradients DiagPartGradient(const ForwardOp& op) {
  return WithGradientForPadding(op, Diagonals(op, 1).Set(ZerosLike(op.input()), op.grad()));
}

Gradients SetDiagGradient(const ForwardOp& op) {
  const Diagonals diagonals(op, 2);
  return {diagonals.Set(op.grad(), ZerosLike(op.input(1))), diagonals.Get(op.grad())};
}

REGISTER_GRADIENT("LogMatrixDeterminant", LogDeterminantGradient);
REGISTER_GRADIENT("Qr", QrGradient);
REGISTER_GRADIENTS({"Cholesky", "BatchCholesky"}, CholeskyGradient);
REGISTER_GRADIENTS({"MatrixInverse", "BatchMatrixInverse"}, InverseGradient);
REGISTER_GRADIENTS({"MatrixDeterminant", "BatchMatrixDeterminant"}, DeterminantGradient);
REGISTER_GRADIENTS({"MatrixSolve", "BatchMatrixSolve"}, SolveGradient);
REGISTER_GRADIENTS({"MatrixTriangularSolve", "BatchMatrixTriangularSolve"},
                   TriangularSolveGradient);
REGISTER_GRADIENTS({"MatrixSolveLs", "BatchMatrixSolveLs"}, LeastSquaresGradient);
REGISTER_GRADIENTS({"SelfAdjointEigV2", "BatchSelfAdjointEigV2"}, EigenGradient);
REGISTER_GRADIENTS({"Svd", "BatchSvd"}, SvdGradient);
REGISTER_GRADIENTS({"MatrixBandPart", "BatchMatrixBandPart"}, BandPartGradient);
REGISTER_GRADIENTS({"MatrixDiag", "MatrixDiagV2", "MatrixDiagV3", "BatchMatrixDiag"}, DiagGradient);
REGISTER_GRADIENTS({"MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3",
                    "BatchMatrixDiagPart"},
                   DiagPartGradient);
REGISTER_GRADIENTS({"MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3", "BatchMatrixSetDiag"},
                   SetDiagGradient);

}  // namespace
}  // namespace graphrun::build
