// Decompositions and solvers. The older have a deprecated twin, from when only that took batches.
#include "ops/linalg/linear_algebra_shapes.h"
#include "ops/symbolic_inference.h"

namespace graphrun {
namespace {

constexpr char kInexact[] = "T: {double, float, half, complex64, complex128}";
constexpr char kReal[] = "T: {double, float}";
constexpr char kRealOrComplex[] = "T: {double, float, complex64, complex128}";
constexpr char kAdjoint[] = "adjoint: bool = false";

template <MatrixShapeRule kRule>
void ShapeRule(OpDefBuilder& op) {
  op.SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
    SymbolicShapes inputs;
    for (int i = 0; i < c.num_inputs(); ++i) inputs.push_back(c.shape(i));
    TF_ASSIGN_OR_RETURN(const BatchedShapes shapes, kRule(inputs, c.attrs()));
    return shapes.Outputs(c.num_outputs());
  }));
}

template <MatrixShapeRule kRule>
void Unary(OpDefBuilder& op) {
  op.Input("input: T").Output("output: T").Apply(ShapeRule<kRule>);
}

template <MatrixShapeRule kRule>
void Solver(OpDefBuilder& op) {
  op.Input("matrix: T").Input("rhs: T").Output("output: T").Apply(ShapeRule<kRule>);
}

void DeprecatedTwin(OpDefBuilder& op) {
  op.Deprecated(13, "use the op without 'Batch' in its name");
}

REGISTER_OP("Cholesky").Apply(Unary<SquareShapes>).Attr(kInexact);
REGISTER_OP("BatchCholesky").Apply(Unary<SquareShapes>).Attr(kReal).Apply(DeprecatedTwin);

REGISTER_OP("MatrixDeterminant").Apply(Unary<DeterminantShapes>).Attr(kInexact);
REGISTER_OP("BatchMatrixDeterminant")
    .Apply(Unary<DeterminantShapes>)
    .Attr(kRealOrComplex)
    .Apply(DeprecatedTwin);

void Inverse(OpDefBuilder& op) { op.Apply(Unary<SquareShapes>).Attr(kAdjoint); }

REGISTER_OP("MatrixInverse").Apply(Inverse).Attr(kInexact);
REGISTER_OP("BatchMatrixInverse").Apply(Inverse).Attr(kReal).Apply(DeprecatedTwin);

void Solve(OpDefBuilder& op) { op.Apply(Solver<SolveShapes>).Attr(kAdjoint); }

REGISTER_OP("MatrixSolve").Apply(Solve).Attr(kInexact);
REGISTER_OP("BatchMatrixSolve").Apply(Solve).Attr(kReal).Apply(DeprecatedTwin);

void SolveLs(OpDefBuilder& op) {
  op.Apply(Solver<LeastSquaresShapes>).Input("l2_regularizer: double").Attr("fast: bool = true");
}

REGISTER_OP("MatrixSolveLs").Attr(kInexact).Apply(SolveLs);
REGISTER_OP("BatchMatrixSolveLs").Attr(kReal).Apply(SolveLs).Apply(DeprecatedTwin);

void TriangularSolve(OpDefBuilder& op) {
  op.Apply(Solver<TriangularSolveShapes>).Attr("lower: bool = true").Attr(kAdjoint);
}

REGISTER_OP("MatrixTriangularSolve")
    .Apply(TriangularSolve)
    .Attr("T: {bfloat16, double, float, half, complex64, complex128}");
REGISTER_OP("BatchMatrixTriangularSolve").Apply(TriangularSolve).Attr(kReal).Apply(DeprecatedTwin);

void Eig(OpDefBuilder& op) {
  op.Apply(Unary<StackedEigenShapes>).Deprecated(11, "use SelfAdjointEigV2");
}

REGISTER_OP("SelfAdjointEig").Apply(Eig).Attr("T: {double, float, half}");
REGISTER_OP("BatchSelfAdjointEig").Apply(Eig).Attr(kReal);

void EigV2(OpDefBuilder& op) {
  op.Input("input: T")
      .Output("e: T")
      .Output("v: T")
      .Attr("compute_v: bool = true")
      .Apply(ShapeRule<EigenShapes>);
}

REGISTER_OP("SelfAdjointEigV2").Apply(EigV2).Attr(kInexact);
REGISTER_OP("BatchSelfAdjointEigV2").Apply(EigV2).Attr(kReal).Apply(DeprecatedTwin);

void Svd(OpDefBuilder& op) {
  op.Input("input: T")
      .Output("s: T")
      .Output("u: T")
      .Output("v: T")
      .Attr("compute_uv: bool = true")
      .Attr("full_matrices: bool = false")
      .Apply(ShapeRule<SvdShapes>);
}

REGISTER_OP("Svd").Apply(Svd).Attr(kInexact);
REGISTER_OP("BatchSvd").Apply(Svd).Attr(kRealOrComplex).Apply(DeprecatedTwin);

REGISTER_OP("LogMatrixDeterminant")
    .Input("input: T")
    .Output("sign: T")
    .Output("log_abs_determinant: T")
    .Attr(kInexact)
    .Apply(ShapeRule<LogDeterminantShapes>);

REGISTER_OP("Lu")
    .Input("input: T")
    .Output("lu: T")
    .Output("p: output_idx_type")
    .Attr(kInexact)
    .Attr("output_idx_type: {int32, int64} = DT_INT32")
    .Apply(ShapeRule<LuShapes>);

REGISTER_OP("Qr")
    .Input("input: T")
    .Output("q: T")
    .Output("r: T")
    .Attr("full_matrices: bool = false")
    .Attr(kInexact)
    .Apply(ShapeRule<QrShapes>);

REGISTER_OP("Eig")
    .Input("input: T")
    .Output("e: Tout")
    .Output("v: Tout")
    .Attr("compute_v: bool = true")
    .Attr("T: {float, double, complex64, complex128}")
    .Attr("Tout: {complex64, complex128}")
    .Apply(ShapeRule<GeneralEigenShapes>);

REGISTER_OP("MatrixExponential")
    .Apply(Unary<SquareShapes>)
    .Attr(kInexact)
    .Deprecated(27, "tf.linalg.expm builds it from other ops");
REGISTER_OP("MatrixLogarithm").Apply(Unary<SquareShapes>).Attr("T: {complex64, complex128}");
REGISTER_OP("MatrixSquareRoot").Apply(Unary<SquareShapes>).Attr(kInexact);

REGISTER_OP("BandedTriangularSolve")
    .Apply(Solver<BandedSolveShapes>)
    .Attr("lower: bool = true")
    .Attr(kAdjoint)
    .Attr(kInexact);

REGISTER_OP("TridiagonalMatMul")
    .Input("superdiag: T")
    .Input("maindiag: T")
    .Input("subdiag: T")
    .Input("rhs: T")
    .Output("output: T")
    .Attr(kRealOrComplex)
    .Apply(ShapeRule<TridiagonalProductShapes>);

REGISTER_OP("TridiagonalSolve")
    .Input("diagonals: T")
    .Input("rhs: T")
    .Output("output: T")
    .Attr("partial_pivoting: bool = true")
    .Attr("perturb_singular: bool = false")
    .Attr(kRealOrComplex)
    .Apply(ShapeRule<TridiagonalSolveShapes>);

}  // namespace
}  // namespace graphrun
