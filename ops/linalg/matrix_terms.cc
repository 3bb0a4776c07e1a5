#include "ops/linalg/matrix_terms.h"

namespace graphrun::build {

Value Product(Value a, Value b) { return Op("BatchMatMulV2", {a, b}); }
Value AdjointTimes(Value a, Value b) { return Op("BatchMatMulV2", {a, b}, {{"adj_x", true}}); }
Value TimesAdjoint(Value a, Value b) { return Op("BatchMatMulV2", {a, b}, {{"adj_y", true}}); }

Value Adjoint(Value x) {
  const Value rank = Rank(x);
  const Value order =
      Op("ConcatV2", {Op("Range", {0, rank - 2, 1}), Op("Pack", {rank - 1, rank - 2}), 0});
  return Conj(Op("Transpose", {x, order}));
}

Value Band(Value x, int64_t below, int64_t above) {
  return Op("MatrixBandPart", {x, Tensor::Scalar(below), Tensor::Scalar(above)});
}

Value Diagonal(Value x) { return Op("MatrixDiagPart", {x}); }

Value LowerWithHalfDiagonal(Value x) {
  return Op("MatrixSetDiag", {Band(x, -1, 0), 0.5 * Diagonal(x)});
}

Value AsRow(Value vectors) { return Op("ExpandDims", {vectors, -2}); }
Value AsColumn(Value vectors) { return Op("ExpandDims", {vectors, -1}); }

Value InverseGaps(Value x) { return Op("DivNoNan", {Like(1, x), AsRow(x) - AsColumn(x)}); }

Value Columns(Value x, const Operand& begin, const Operand& end) {
  const Value zero = x.builder().Scalar(0, DT_INT32);
  return Op("StridedSlice", {x, Op("Pack", {zero, begin}), Op("Pack", {zero, end}), Ints{1, 1}},
            {{"ellipsis_mask", 1}});
}

Value ThroughCholesky(Value factor, Value gradient) {
  const auto solve = [factor](Value b) {
    return Op("MatrixTriangularSolve", {factor, b}, {{"adjoint", true}});
  };
  const Value half = solve(Adjoint(solve(LowerWithHalfDiagonal(AdjointTimes(factor, gradient)))));
  return 0.5 * (half + Adjoint(half));
}

std::pair<Value, Value> SolveGradients(const ForwardOp& op, std::string_view solver) {
  const bool is_adjoint = op.attr("adjoint").b();
  AttrMap attrs = op.attrs();
  attrs.Set("adjoint", !is_adjoint);
  const Value for_b = Op(solver, {op.input(0), op.grad()}, attrs);
  return {-(is_adjoint ? TimesAdjoint(op.output(), for_b) : TimesAdjoint(for_b, op.output())),
          for_b};
}

}  // namespace graphrun::build
