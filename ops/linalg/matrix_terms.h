// The terms of formulas on batches of matrices.
#ifndef GRAPHRUN_OPS_LINALG_MATRIX_TERMS_H_
#define GRAPHRUN_OPS_LINALG_MATRIX_TERMS_H_

#include "ops/gradient_terms.h"

namespace graphrun::build {

Value Product(Value a, Value b);
Value AdjointTimes(Value a, Value b);
Value TimesAdjoint(Value a, Value b);
Value Adjoint(Value x);

// With zeros outside these many diagonals. A negative count keeps all.
Value Band(Value x, int64_t below, int64_t above);

Value Diagonal(Value x);
Value LowerWithHalfDiagonal(Value x);

Value AsRow(Value vectors);
Value AsColumn(Value vectors);

// 1 / (x[j] - x[i]) at (i, j), and zero where they are equal.
Value InverseGaps(Value x);

Value Columns(Value x, const Operand& begin, const Operand& end);

// The gradient for a symmetric matrix, given that for its lower Cholesky factor.
Value ThroughCholesky(Value factor, Value gradient);

// The gradients for a and b, where `op` solves a x = b and has the attr `adjoint`. That for a is a
// full matrix. `solver` is the op to solve with.
std::pair<Value, Value> SolveGradients(const ForwardOp& op, std::string_view solver);

}  // namespace graphrun::build

#endif  // GRAPHRUN_OPS_LINALG_MATRIX_TERMS_H_
