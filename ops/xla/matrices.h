// Solvers and factorisations of batches of matrices, in LAPACK's forms where XLA has those.
#ifndef GRAPHRUN_OPS_XLA_MATRICES_H_
#define GRAPHRUN_OPS_XLA_MATRICES_H_

#include "ops/xla/sizes.h"

namespace graphrun::hlo {

Value MatrixTranspose(Value x);
Value MatrixAdjoint(Value x);

// NaN where a matrix is not positive definite.
Value CholeskyFactor(Value a, bool is_lower);

struct TriangularSystem {
  bool is_left = true;  // a x = b, rather than x a = b.
  bool is_lower = true;
  bool has_unit_diagonal = false;
  bool transposes = false;  // These two apply to `a`, after its triangle has been taken.
  bool conjugates = false;
};
Value TriangularSolve(Value a, Value b, const TriangularSystem& system);

// L and U in one matrix, and for each step the row that its own was exchanged with. Unlike the op
// Lu, this takes matrices that are singular or not square.
Values PivotedLu(Value a);

// R, with the vector of each reflection below the diagonal, and the reflections' factors.
Values HouseholderQr(Value a);

// The Q of those, with as many columns as `vectors` has.
Value ProductOfReflections(Value vectors, Value factors);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_MATRICES_H_
