#include "ops/array/diagonal_shapes.h"

namespace graphrun {

namespace {

int PackedRank(const DiagonalBand& band) { return band.count() == 1 ? 1 : 2; }

// The size of the matrices for diagonals whose longest has `length`.
StatusOr<Dims> MatrixSizes(const DiagonalBand& band, int64_t length, int64_t rows,
                           int64_t columns) {
  TF_ASSIGN_OR_RETURN(const int64_t min_rows, AddSizes(length, std::max<int64_t>(-band.upper, 0)));
  TF_ASSIGN_OR_RETURN(const int64_t min_columns,
                      AddSizes(length, std::max<int64_t>(band.lower, 0)));
  if (rows == -1 && columns == -1)
    return Dims(2, IsKnownSize(length) ? std::max(min_rows, min_columns) : kUnknownDim);
  const Dims sizes = {rows == -1 ? min_rows : rows, columns == -1 ? min_columns : columns};
  if (IsKnownSize(length) && std::min(sizes[0] - min_rows, sizes[1] - min_columns) != 0) {
    return errors::InvalidArgument("diagonals ", band.lower, " to ", band.upper, " of a ", sizes[0],
                                   " x ", sizes[1], " matrix do not have length ", length);
  }
  return sizes;
}

}  // namespace

StatusOr<std::optional<DiagonalBand>> DiagonalBand::Read(const IndexOperand& k) {
  TF_RETURN_IF_ERROR(k.ExpectLenientVector("k"));
  const int64_t count = k.count();
  if (count == 0 || count > 2)
    return errors::InvalidArgument("k must have one or two elements, found ", count);
  if (!IsKnownSize(count) || !k.is_known(0) || !k.is_known(count - 1)) return std::nullopt;
  if (k[0] > k[count - 1]) return errors::InvalidArgument("k must not decrease, found ", k);
  return DiagonalBand{k[0], k[count - 1]};
}

int64_t DiagonalBand::Length(int64_t rows, int64_t columns) const {
  return std::min(rows + std::min<int64_t>(upper, 0), columns - std::max<int64_t>(lower, 0));
}

StatusOr<SymbolicShape> MatrixDiagShape(const SymbolicShape& diagonal, const DiagonalBand& band,
                                        const IndexOperand& rows, const IndexOperand& columns) {
  TF_RETURN_IF_ERROR(ExpectMinRank("diagonal", diagonal, PackedRank(band)));
  int64_t count = band.count();
  if (count > 1 && !MergeSize(SizeFromEnd(diagonal, 2), &count)) {
    return errors::InvalidArgument("k names ", count, " diagonals, but diagonal has shape ",
                                   diagonal);
  }
  for (const IndexOperand* size : {&rows, &columns}) {
    TF_RETURN_IF_ERROR(size->ExpectScalar("num_rows and num_cols"));
    TF_RETURN_IF_ERROR(size->SizeAt("num_rows and num_cols", 0, /*minimum=*/-1).status());
  }
  Dims sizes(2, kUnknownDim);
  if (rows.is_known(0) && columns.is_known(0)) {
    TF_ASSIGN_OR_RETURN(sizes, MatrixSizes(band, SizeFromEnd(diagonal, 1), rows[0], columns[0]));
  }
  return JoinShapes(WithoutLast(diagonal, PackedRank(band)), sizes);
}

StatusOr<SymbolicShape> MatrixDiagShape(const SymbolicShape& diagonal) {
  TF_RETURN_IF_ERROR(ExpectMinRank("diagonal", diagonal, 1));
  return JoinShapes(diagonal, Dims{SizeFromEnd(diagonal, 1)});
}

StatusOr<SymbolicShape> MatrixDiagPartShape(const SymbolicShape& input, const DiagonalBand& band) {
  TF_RETURN_IF_ERROR(ExpectMinRank("input", input, 2));
  const int64_t rows = SizeFromEnd(input, 2);
  const int64_t columns = SizeFromEnd(input, 1);
  Dims packed = {kUnknownDim};
  if (IsKnownSize(rows) && IsKnownSize(columns)) {
    for (const int64_t d : {band.lower, band.upper}) {
      if (d != 0 && (d <= -rows || d >= columns))
        return errors::InvalidArgument("a ", rows, " x ", columns, " matrix has no diagonal ", d);
    }
    packed[0] = band.Length(rows, columns);
  }
  if (band.count() > 1) packed.insert(packed.begin(), band.count());
  return JoinShapes(WithoutLast(input, 2), packed);
}

StatusOr<SymbolicShape> MatrixSetDiagShape(const SymbolicShape& input,
                                           const SymbolicShape& diagonal,
                                           const DiagonalBand& band) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape expected, MatrixDiagPartShape(input, band));
  TF_ASSIGN_OR_RETURN(const SymbolicShape packed, MergeShapes("diagonal", diagonal, expected));
  TF_RETURN_IF_ERROR(ExpectMinRank("diagonal", packed, PackedRank(band)));
  return JoinShapes(WithoutLast(packed, PackedRank(band)),
                    Dims{SizeFromEnd(input, 2), SizeFromEnd(input, 1)});
}

StatusOr<SymbolicShape> DiagShape(const SymbolicShape& diagonal) {
  TF_RETURN_IF_ERROR(ExpectMinRank("diagonal", diagonal, 1));
  return JoinShapes(diagonal, diagonal);
}

StatusOr<SymbolicShape> DiagPartShape(const SymbolicShape& input) {
  if (!input.has_rank()) return input;
  if (input.rank() == 0 || input.rank() % 2 != 0)
    return errors::InvalidArgument("input must have an even rank above 0, found shape ", input);
  const int rank = input.rank() / 2;
  return MergeShapes("the second half of input", WithoutFirst(input, rank),
                     WithoutLast(input, rank));
}

}  // namespace graphrun
