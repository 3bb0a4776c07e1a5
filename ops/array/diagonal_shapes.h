// The shape arithmetic of ops on the diagonals of matrices. Diagonal d holds the elements (i, i +
// d). Packed, a band of diagonals is [..., count, length] with the highest first, or [..., length]
// if there is just one.
#ifndef GRAPHRUN_OPS_ARRAY_DIAGONAL_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_DIAGONAL_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

struct DiagonalBand {
  // From the input `k`: one number or two. Empty if they are not known.
  static StatusOr<std::optional<DiagonalBand>> Read(const IndexOperand& k);

  int64_t count() const { return upper - lower + 1; }

  // The length of the longest diagonal in a matrix of that size.
  int64_t Length(int64_t rows, int64_t columns) const;

  int64_t lower = 0;
  int64_t upper = 0;
};

// `rows` and `columns` are scalars, where -1 asks for the least that will do.
StatusOr<SymbolicShape> MatrixDiagShape(const SymbolicShape& diagonal, const DiagonalBand& band,
                                        const IndexOperand& rows, const IndexOperand& columns);

// For the first version of MatrixDiag, whose matrices are square.
StatusOr<SymbolicShape> MatrixDiagShape(const SymbolicShape& diagonal);

StatusOr<SymbolicShape> MatrixDiagPartShape(const SymbolicShape& input, const DiagonalBand& band);
StatusOr<SymbolicShape> MatrixSetDiagShape(const SymbolicShape& input,
                                           const SymbolicShape& diagonal, const DiagonalBand& band);

// For Diag and DiagPart, which pair each axis in the first half of a tensor with one in the second.
StatusOr<SymbolicShape> DiagShape(const SymbolicShape& diagonal);
StatusOr<SymbolicShape> DiagPartShape(const SymbolicShape& input);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_DIAGONAL_SHAPES_H_
