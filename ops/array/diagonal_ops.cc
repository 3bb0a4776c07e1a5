// Ops on the diagonals of matrices.
#include "ops/array/diagonal_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

constexpr char kAlign[] =
    "align: {'LEFT_RIGHT', 'RIGHT_LEFT', 'LEFT_LEFT', 'RIGHT_RIGHT'} = 'RIGHT_LEFT'";

// The first versions have no input `k`, and mean the main diagonal.
StatusOr<std::optional<DiagonalBand>> Band(SymbolicContext& c, int k_input) {
  if (c.num_inputs() <= k_input) return DiagonalBand();
  return DiagonalBand::Read(c.operand(k_input));
}

StatusOr<SymbolicShape> InferDiag(SymbolicContext& c) {
  if (c.num_inputs() == 1) return MatrixDiagShape(c.shape(0));
  TF_ASSIGN_OR_RETURN(const auto band, Band(c, 1));
  if (!band) return SymbolicShape();
  return MatrixDiagShape(c.shape(0), *band, c.operand(2), c.operand(3));
}

StatusOr<SymbolicShape> InferDiagPart(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const auto band, Band(c, 1));
  if (!band) return SymbolicShape();
  return MatrixDiagPartShape(c.shape(0), *band);
}

StatusOr<SymbolicShape> InferSetDiag(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const auto band, Band(c, 2));
  if (!band) return c.shape(0);
  return MatrixSetDiagShape(c.shape(0), c.shape(1), *band);
}

void Diag(OpDefBuilder& op) {
  op.Input("diagonal: T")
      .Output("output: T")
      .Attr("T: type")
      .SetShapeFn(SymbolicShapeFn(InferDiag));
}
void DiagV2(OpDefBuilder& op) {
  op.Apply(Diag)
      .Input("k: int32")
      .Input("num_rows: int32")
      .Input("num_cols: int32")
      .Input("padding_value: T");
}

REGISTER_OP("BatchMatrixDiag").Apply(Diag).Deprecated(14, "use MatrixDiag");
REGISTER_OP("MatrixDiag").Apply(Diag);
REGISTER_OP("MatrixDiagV2").Apply(DiagV2);
REGISTER_OP("MatrixDiagV3").Apply(DiagV2).Attr(kAlign);

void DiagPart(OpDefBuilder& op) {
  op.Input("input: T")
      .Output("diagonal: T")
      .Attr("T: type")
      .SetShapeFn(SymbolicShapeFn(InferDiagPart));
}
void DiagPartV2(OpDefBuilder& op) {
  op.Apply(DiagPart).Input("k: int32").Input("padding_value: T");
}

REGISTER_OP("BatchMatrixDiagPart").Apply(DiagPart).Deprecated(14, "use MatrixDiagPart");
REGISTER_OP("MatrixDiagPart").Apply(DiagPart);
REGISTER_OP("MatrixDiagPartV2").Apply(DiagPartV2);
REGISTER_OP("MatrixDiagPartV3").Apply(DiagPartV2).Attr(kAlign);

void SetDiag(OpDefBuilder& op) {
  op.Input("input: T")
      .Input("diagonal: T")
      .Output("output: T")
      .Attr("T: type")
      .SetShapeFn(SymbolicShapeFn(InferSetDiag));
}

REGISTER_OP("BatchMatrixSetDiag").Apply(SetDiag).Deprecated(14, "use MatrixSetDiag");
REGISTER_OP("MatrixSetDiag").Apply(SetDiag);
REGISTER_OP("MatrixSetDiagV2").Apply(SetDiag).Input("k: int32");
REGISTER_OP("MatrixSetDiagV3").Apply(SetDiag).Input("k: int32").Attr(kAlign);

REGISTER_OP("BatchMatrixBandPart")
    .Input("input: T")
    .Input("num_lower: int64")
    .Input("num_upper: int64")
    .Output("band: T")
    .Attr("T: type")
    .Deprecated(14, "use MatrixBandPart")
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("MatrixBandPart")
    .Input("input: T")
    .Input("num_lower: Tindex")
    .Input("num_upper: Tindex")
    .Output("band: T")
    .Attr("T: type")
    .Attr("Tindex: {int32, int64} = DT_INT64")
    .SetShapeFn(shape_inference::UnchangedShape);

constexpr char kDiagType[] =
    "T: {bfloat16, half, float, double, int32, int64, complex64, complex128}";

REGISTER_OP("Diag")
    .Input("diagonal: T")
    .Output("output: T")
    .Attr(kDiagType)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) { return DiagShape(c.shape(0)); }));

REGISTER_OP("DiagPart")
    .Input("input: T")
    .Output("diagonal: T")
    .Attr(kDiagType)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) { return DiagPartShape(c.shape(0)); }));

}  // namespace
}  // namespace graphrun
