#include "ops/linalg/linear_algebra_shapes.h"

namespace graphrun {

namespace {

struct Matrices {
  int64_t ShorterSide() const {
    if (rows == 0 || columns == 0) return 0;
    return IsKnownSize(rows) && IsKnownSize(columns) ? std::min(rows, columns) : kUnknownDim;
  }

  SymbolicShape batch;
  int64_t rows;
  int64_t columns;
};

StatusOr<Matrices> AsMatrices(std::string_view name, const SymbolicShape& shape) {
  TF_RETURN_IF_ERROR(ExpectMinRank(name, shape, 2));
  return Matrices{WithoutLast(shape, 2), SizeFromEnd(shape, 2), SizeFromEnd(shape, 1)};
}

StatusOr<Matrices> AsSquares(const SymbolicShape& shape) {
  TF_ASSIGN_OR_RETURN(Matrices matrices, AsMatrices("the matrix", shape));
  if (!MergeSize(matrices.columns, &matrices.rows))
    return errors::InvalidArgument("the matrix must be square, found shape ", shape);
  matrices.columns = matrices.rows;
  return matrices;
}

// The shapes of x in a * x = rhs.
StatusOr<BatchedShapes> SolutionShapes(Matrices a, const SymbolicShape& rhs, bool is_square,
                                       bool broadcasts) {
  TF_ASSIGN_OR_RETURN(const Matrices b, AsMatrices("rhs", rhs));
  if (!MergeSize(b.rows, &a.rows))
    return errors::InvalidArgument("rhs must have ", a.rows, " rows, found shape ", rhs);
  TF_ASSIGN_OR_RETURN(const SymbolicShape batch,
                      broadcasts ? BroadcastShapes(a.batch, b.batch)
                                 : MergeShapes("the batch of rhs", b.batch, a.batch));
  return BatchedShapes{batch, {Dims{is_square ? a.rows : a.columns, b.columns}}};
}

}  // namespace

SymbolicShapes BatchedShapes::Outputs(int count) const {
  SymbolicShapes outputs;
  for (const Dims& result : results) outputs.push_back(JoinShapes(batch, result));
  outputs.resize(count, Dims{0});
  return outputs;
}

StatusOr<BatchedShapes> SquareShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  return BatchedShapes{a.batch, {Dims{a.rows, a.rows}}};
}

StatusOr<BatchedShapes> DeterminantShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  return BatchedShapes{a.batch, std::vector<Dims>(1)};
}

StatusOr<BatchedShapes> LogDeterminantShapes(const SymbolicShapes& inputs,
                                             const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  return BatchedShapes{a.batch, std::vector<Dims>(2)};
}

StatusOr<BatchedShapes> SolveShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  return SolutionShapes(a, inputs[1], /*is_square=*/true, /*broadcasts=*/false);
}

StatusOr<BatchedShapes> LeastSquaresShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsMatrices("the matrix", inputs[0]));
  TF_RETURN_IF_ERROR(inputs[2].Expect("l2_regularizer", {}));
  return SolutionShapes(a, inputs[1], /*is_square=*/false, /*broadcasts=*/false);
}

StatusOr<BatchedShapes> TriangularSolveShapes(const SymbolicShapes& inputs,
                                              const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  return SolutionShapes(a, inputs[1], /*is_square=*/true, /*broadcasts=*/true);
}

StatusOr<BatchedShapes> BandedSolveShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices bands, AsMatrices("the matrix", inputs[0]));
  if (bands.rows == 0 || (IsKnownSize(bands.columns) && bands.rows > bands.columns)) {
    return errors::InvalidArgument("the matrix must have from one band to as many as columns, ",
                                   "found shape ", inputs[0]);
  }
  return SolutionShapes({bands.batch, bands.columns, bands.columns}, inputs[1], /*is_square=*/true,
                        /*broadcasts=*/true);
}

StatusOr<BatchedShapes> TridiagonalSolveShapes(const SymbolicShapes& inputs, const AttrMap& attrs) {
  if (attrs.at("perturb_singular").b() && !attrs.at("partial_pivoting").b())
    return errors::InvalidArgument("perturb_singular needs partial_pivoting");
  TF_ASSIGN_OR_RETURN(Matrices diagonals, AsMatrices("diagonals", inputs[0]));
  if (!MergeSize(3, &diagonals.rows))
    return errors::InvalidArgument("diagonals must have 3 rows, found shape ", inputs[0]);
  return SolutionShapes({diagonals.batch, diagonals.columns, diagonals.columns}, inputs[1],
                        /*is_square=*/true, /*broadcasts=*/false);
}

StatusOr<BatchedShapes> TridiagonalProductShapes(const SymbolicShapes& inputs,
                                                 const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(SymbolicShape row, MergeShapes("maindiag", inputs[1], inputs[0]));
  TF_ASSIGN_OR_RETURN(row, MergeShapes("subdiag", inputs[2], row));
  TF_ASSIGN_OR_RETURN(Matrices diagonal, AsMatrices("each diagonal", row));
  if (!MergeSize(1, &diagonal.rows))
    return errors::InvalidArgument("each diagonal must be one row, found shape ", row);
  return SolutionShapes({diagonal.batch, diagonal.columns, diagonal.columns}, inputs[3],
                        /*is_square=*/true, /*broadcasts=*/false);
}

StatusOr<BatchedShapes> StackedEigenShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  TF_ASSIGN_OR_RETURN(const int64_t rows, AddSizes(a.rows, 1));
  return BatchedShapes{a.batch, {Dims{rows, a.rows}}};
}

StatusOr<BatchedShapes> EigenShapes(const SymbolicShapes& inputs, const AttrMap& attrs) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  BatchedShapes shapes = {a.batch, {Dims{a.rows}}};
  if (attrs.at("compute_v").b()) shapes.results.push_back({a.rows, a.rows});
  return shapes;
}

StatusOr<BatchedShapes> GeneralEigenShapes(const SymbolicShapes& inputs, const AttrMap& attrs) {
  const DataType dtype = attrs.at("T").type();
  const DataType fitting =
      dtype == DT_FLOAT || dtype == DT_COMPLEX64 ? DT_COMPLEX64 : DT_COMPLEX128;
  if (attrs.at("Tout").type() != fitting)
    return errors::InvalidArgument("Tout must be ", fitting, " for an input of ", dtype);
  return EigenShapes(inputs, attrs);
}

StatusOr<BatchedShapes> SvdShapes(const SymbolicShapes& inputs, const AttrMap& attrs) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsMatrices("the matrix", inputs[0]));
  const int64_t rank = a.ShorterSide();
  BatchedShapes shapes = {a.batch, {Dims{rank}}};
  if (attrs.at("compute_uv").b()) {
    const bool is_full = attrs.at("full_matrices").b();
    for (const int64_t size : {a.rows, a.columns})
      shapes.results.push_back({size, is_full ? size : rank});
  }
  return shapes;
}

StatusOr<BatchedShapes> LuShapes(const SymbolicShapes& inputs, const AttrMap& /*attrs*/) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsSquares(inputs[0]));
  return BatchedShapes{a.batch, {Dims{a.rows, a.rows}, Dims{a.rows}}};
}

StatusOr<BatchedShapes> QrShapes(const SymbolicShapes& inputs, const AttrMap& attrs) {
  TF_ASSIGN_OR_RETURN(const Matrices a, AsMatrices("the matrix", inputs[0]));
  const int64_t inner = attrs.at("full_matrices").b() ? a.rows : a.ShorterSide();
  return BatchedShapes{a.batch, {Dims{a.rows, inner}, Dims{inner, a.columns}}};
}

}  // namespace graphrun
