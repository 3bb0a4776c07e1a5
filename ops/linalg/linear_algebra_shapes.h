// The shape rules of decompositions and solvers, which treat each matrix of a batch apart.
#ifndef GRAPHRUN_OPS_LINALG_LINEAR_ALGEBRA_SHAPES_H_
#define GRAPHRUN_OPS_LINALG_LINEAR_ALGEBRA_SHAPES_H_

#include "ops/shape_algebra.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

struct BatchedShapes {
  // Those of all outputs. One that the attrs switch off is an empty vector.
  SymbolicShapes Outputs(int count) const;

  SymbolicShape batch;
  std::vector<Dims> results;  // For one matrix.
};

using MatrixShapeRule = StatusOr<BatchedShapes> (*)(const SymbolicShapes& inputs,
                                                    const AttrMap& attrs);

// For Cholesky and MatrixInverse.
StatusOr<BatchedShapes> SquareShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> DeterminantShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> LogDeterminantShapes(const SymbolicShapes& inputs, const AttrMap& attrs);

StatusOr<BatchedShapes> SolveShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> LeastSquaresShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
// Only in these two do the batches broadcast.
StatusOr<BatchedShapes> TriangularSolveShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> BandedSolveShapes(const SymbolicShapes& inputs, const AttrMap& attrs);

StatusOr<BatchedShapes> TridiagonalSolveShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> TridiagonalProductShapes(const SymbolicShapes& inputs,
                                                 const AttrMap& attrs);

// For SelfAdjointEig, which puts the eigenvalues in a row above the eigenvectors.
StatusOr<BatchedShapes> StackedEigenShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> EigenShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> GeneralEigenShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> SvdShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> LuShapes(const SymbolicShapes& inputs, const AttrMap& attrs);
StatusOr<BatchedShapes> QrShapes(const SymbolicShapes& inputs, const AttrMap& attrs);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_LINALG_LINEAR_ALGEBRA_SHAPES_H_
