// Ops that fold groups of rows: segments or tiles.
#include "ops/math/segment_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op.h"

namespace graphrun {
namespace {

constexpr char kFoldsNumbers[] = "T: numbertype";
constexpr char kFoldsRealNumbers[] = "T: realnumbertype";
constexpr char kFoldsFloats[] = "T: {bfloat16, half, float, double}";

void SortedSignature(OpDefBuilder& op) {
  op.Input("data: T")
      .Input("segment_ids: Tindices")
      .Output("output: T")
      .Attr("Tindices: {int32, int64}")
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
        return SortedSegmentShape(c.shape(0), c.shape(1), kUnknownDim);
      }));
}

REGISTER_OP("SegmentSum").Attr(kFoldsNumbers).Apply(SortedSignature);
REGISTER_OP("SegmentMean").Attr(kFoldsNumbers).Apply(SortedSignature);
REGISTER_OP("SegmentProd").Attr(kFoldsNumbers).Apply(SortedSignature);
REGISTER_OP("SegmentMax").Attr(kFoldsRealNumbers).Apply(SortedSignature);
REGISTER_OP("SegmentMin").Attr(kFoldsRealNumbers).Apply(SortedSignature);

void UnsortedSignature(OpDefBuilder& op) {
  const bool is_sum = op.name() == "UnsortedSegmentSum";
  op.Input("data: T")
      .Input("segment_ids: Tindices")
      .Input("num_segments: Tnumsegments")
      .Output("output: T")
      .Attr(is_sum ? "Tindices: {int16, int32, int64}" : "Tindices: {int32, int64}")
      .Attr("Tnumsegments: {int32, int64} = DT_INT32")
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
        return UnsortedSegmentShape(c.shape(0), c.shape(1), c.operand(2));
      }));
}

REGISTER_OP("UnsortedSegmentSum").Attr(kFoldsNumbers).Apply(UnsortedSignature);
REGISTER_OP("UnsortedSegmentProd").Attr(kFoldsNumbers).Apply(UnsortedSignature);
REGISTER_OP("UnsortedSegmentMax").Attr(kFoldsRealNumbers).Apply(UnsortedSignature);
REGISTER_OP("UnsortedSegmentMin").Attr(kFoldsRealNumbers).Apply(UnsortedSignature);

// These promise sorted ids, which changes nothing about the result.
REGISTER_OP("SegmentSumV2").Attr(kFoldsNumbers).Apply(UnsortedSignature);
REGISTER_OP("SegmentProdV2").Attr(kFoldsNumbers).Apply(UnsortedSignature);
REGISTER_OP("SegmentMaxV2").Attr(kFoldsRealNumbers).Apply(UnsortedSignature);
REGISTER_OP("SegmentMinV2").Attr(kFoldsRealNumbers).Apply(UnsortedSignature);

// A fourth input is the number of rows.
StatusOr<SymbolicShape> InferSparseSegment(SymbolicContext& c) {
  int64_t rows = kUnknownDim;
  if (c.num_inputs() > 3) {
    TF_ASSIGN_OR_RETURN(rows, ScalarSize("the number of rows", c.operand(3)));
  }
  return SparseSegmentShape(c.shape(0), c.shape(1), c.shape(2), rows);
}

void SparseSignature(OpDefBuilder& op) {
  op.Input("data: T")
      .Input("indices: Tidx")
      .Input("segment_ids: Tsegmentids")
      .Output("output: T")
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .SetShapeFn(SymbolicShapeFn(InferSparseSegment));
  if (op.name().ends_with("WithNumSegments")) {
    op.Input("num_segments: Tnumsegments").Attr("Tnumsegments: {int32, int64} = DT_INT32");
  }
  op.Attr("Tsegmentids: {int32, int64} = DT_INT32").Attr("sparse_gradient: bool = false");
}

REGISTER_OP("SparseSegmentSum").Attr(kFoldsRealNumbers).Apply(SparseSignature);
REGISTER_OP("SparseSegmentMean").Attr(kFoldsFloats).Apply(SparseSignature);
REGISTER_OP("SparseSegmentSqrtN").Attr(kFoldsFloats).Apply(SparseSignature);
REGISTER_OP("SparseSegmentSumWithNumSegments").Attr(kFoldsRealNumbers).Apply(SparseSignature);
REGISTER_OP("SparseSegmentMeanWithNumSegments").Attr(kFoldsFloats).Apply(SparseSignature);
REGISTER_OP("SparseSegmentSqrtNWithNumSegments").Attr(kFoldsFloats).Apply(SparseSignature);

void SparseGradSignature(OpDefBuilder& op) {
  op.Input("grad: T")
      .Input("indices: Tidx")
      .Input("segment_ids: Tsegmentids")
      .Input("output_dim0: int32")
      .Output("output: T")
      .Attr(kFoldsFloats)
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .Attr("Tsegmentids: {int32, int64} = DT_INT32")
      .SetShapeFn(SymbolicShapeFn(InferSparseSegment));
}

REGISTER_OP("SparseSegmentSumGrad").Apply(SparseGradSignature);
REGISTER_OP("SparseSegmentMeanGrad").Apply(SparseGradSignature);
REGISTER_OP("SparseSegmentSqrtNGrad").Apply(SparseGradSignature);

// These give only the rows that `indices` names.
void CompactGradSignature(OpDefBuilder& op) {
  op.Input("grad: T")
      .Input("indices: Tidx")
      .Input("segment_ids: Tsegmentids")
      .Input("dense_output_dim0: int32")
      .Output("output: T")
      .Output("sorted_unique_indices: Tidx")
      .Attr(kFoldsFloats)
      .Attr("Tidx: {int32, int64} = DT_INT32")
      .Attr("Tsegmentids: {int32, int64} = DT_INT32")
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape dense, InferSparseSegment(c));
        const Dims rows = {kUnknownDim};
        return SymbolicShapes{JoinShapes(rows, WithoutFirst(dense, 1)), rows};
      }));
}

REGISTER_OP("SparseSegmentSumGradV2").Apply(CompactGradSignature);
REGISTER_OP("SparseSegmentMeanGradV2").Apply(CompactGradSignature);
REGISTER_OP("SparseSegmentSqrtNGradV2").Apply(CompactGradSignature);

REGISTER_OP("TileGrad")
    .Input("input: T")
    .Input("multiples: int32")
    .Output("output: T")
    .Attr("T: type")
    .Deprecated(3, "use Sum")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return TileGradShape(c.shape(0), c.operand(1));
    }));

}  // namespace
}  // namespace graphrun
