// The gradients of ops on matrices that are given by their diagonals.
#include "ops/linalg/matrix_terms.h"

namespace graphrun::build {
namespace {

Gradients BandedSolveGradient(const ForwardOp& op) {
  const auto [for_a, for_b] = SolveGradients(op, "BandedTriangularSolve");
  const Value bands = op.input(0);
  const Value reach = SizeAlong(bands, -2) - 1;
  const Value range = op.attr("lower").b() ? Op("Pack", {-reach, 0}) : Op("Pack", {0, reach});
  const Value diagonals = Op("MatrixDiagPartV3", {for_a, range, 0.}, {{"align", "LEFT_RIGHT"}});
  // A single diagonal has lost its axis.
  const Value batch = Op("StridedSlice", {Shape(for_b), Ints{0}, Ints{-2}, Ints{1}});
  const Value shape = Op("ConcatV2", {batch, Op("Pack", {reach + 1, SizeAlong(bands, -1)}), 0});
  return {SumLike(Op("Reshape", {diagonals, shape}), bands), SumLike(for_b, op.input(1))};
}

// Row i of the result is row i + 1, or i - 1, of `x`. The one that is left over is zeros.
Value NeighboringRows(Value x, bool takes_next) {
  const auto rows = [x](int begin, int end) {
    return Op("StridedSlice", {x, Ints{0, begin, 0}, Ints{0, end, 0}, Ints{1, 1, 1}},
              {{"ellipsis_mask", 1}, {"end_mask", end == 0 ? 6 : 4}});
  };
  const Value zeros = ZerosLike(rows(0, 1));
  return takes_next ? Op("ConcatV2", {rows(1, 0), zeros, -2})
                    : Op("ConcatV2", {zeros, rows(0, -1), -2});
}

// Each of the three is a row, with an element for each row of the matrix.
struct Tridiagonal {
  // The diagonals of a b^H.
  static Tridiagonal OfProduct(Value a, Value b) {
    const auto diagonal = [a](Value rows) { return AsRow(Op("Sum", {a * Conj(rows), -1})); };
    return {diagonal(NeighboringRows(b, /*takes_next=*/true)), diagonal(b),
            diagonal(NeighboringRows(b, /*takes_next=*/false))};
  }

  Tridiagonal OfAdjoint() const {
    const auto shifted = [](Value row, bool takes_next) {
      return Conj(Adjoint(NeighboringRows(Adjoint(row), takes_next)));
    };
    return {shifted(below, /*takes_next=*/true), Conj(main), shifted(above, /*takes_next=*/false)};
  }

  Value Stacked() const { return Op("ConcatV2", {above, main, below, -2}); }

  Value above;
  Value main;
  Value below;
};

Gradients TridiagonalProductGradient(const ForwardOp& op) {
  const Tridiagonal adjoint = Tridiagonal{op.input(0), op.input(1), op.input(2)}.OfAdjoint();
  const Tridiagonal for_a = Tridiagonal::OfProduct(op.grad(), op.input(3));
  return {for_a.above, for_a.main, for_a.below,
          Op("TridiagonalMatMul", {adjoint.above, adjoint.main, adjoint.below, op.grad()})};
}

Gradients TridiagonalSolveGradient(const ForwardOp& op) {
  const Value rows = Op("Split", {-2, op.input(0)}, {{"num_split", 3}});
  const Tridiagonal adjoint = Tridiagonal{rows, rows.sibling(1), rows.sibling(2)}.OfAdjoint();
  const Value for_b = Op("TridiagonalSolve", {adjoint.Stacked(), op.grad()}, op.attrs());
  return {Tridiagonal::OfProduct(-for_b, op.output()).Stacked(), for_b};
}

REGISTER_GRADIENT("BandedTriangularSolve", BandedSolveGradient);
REGISTER_GRADIENT("TridiagonalMatMul", TridiagonalProductGradient);
REGISTER_GRADIENT("TridiagonalSolve", TridiagonalSolveGradient);

}  // namespace
}  // namespace graphrun::build
