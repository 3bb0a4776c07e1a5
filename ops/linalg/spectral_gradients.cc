// The gradients of Eig and of the functions of a matrix.
#include "ops/linalg/matrix_terms.h"

namespace graphrun::build {
namespace {

// The eigenvectors have unit length. What is differentiated must not depend on their phases.
Gradients GeneralEigenGradient(const ForwardOp& op) {
  const DataType dtype = op.input().dtype();
  if ((dtype == DT_FLOAT || dtype == DT_COMPLEX64) != (op.output(0).dtype() == DT_COMPLEX64))
    throw BuildError(errors::InvalidArgument("Tout must have the precision of ", dtype));
  const bool has_vectors = op.attr("compute_v").b();
  const Value v =
      has_vectors ? op.output(1) : Op("Eig", {op.input()}, {{"Tout", op.attr("Tout")}}).sibling(1);
  Value inner = Op("MatrixDiag", {op.grad(0)});
  if (has_vectors && op.incoming(1)) {
    const Value within = AdjointTimes(v, op.grad(1));
    const Value stretches = 0.5 * (Diagonal(within) + Conj(Diagonal(within)));
    inner =
        inner + Conj(InverseGaps(op.output(0))) * (within - AdjointTimes(v, v) * AsRow(stretches));
  }
  const Value gradient = Op("MatrixSolve", {v, TimesAdjoint(inner, v)}, {{"adjoint", true}});
  return {DataTypeIsComplex(dtype) ? gradient : Op("Real", {gradient}, {{"Tout", dtype}})};
}

// The top right block of f([a e; 0 a]) is the derivative of f at a in the direction e (Mathias,
// 1996). The adjoint of that map is the derivative at the adjoint of a.
Gradients MatrixFunctionGradient(const ForwardOp& op) {
  const Value a = Adjoint(op.input());
  const Value blocks = Op(
      "ConcatV2", {Op("ConcatV2", {a, op.grad(), -1}), Op("ConcatV2", {ZerosLike(a), a, -1}), -2});
  const Value top = Op("Split", {-2, Op(op.type(), {blocks})}, {{"num_split", 2}});
  return {Op("Split", {-1, top}, {{"num_split", 2}}).sibling(1)};
}

REGISTER_GRADIENT("Eig", GeneralEigenGradient);
REGISTER_GRADIENTS({"MatrixExponential", "MatrixLogarithm", "MatrixSquareRoot"},
                   MatrixFunctionGradient);

}  // namespace
}  // namespace graphrun::build
