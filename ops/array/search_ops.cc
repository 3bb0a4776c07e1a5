// Ops that find or count values.
#include "ops/array/search_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

REGISTER_OP("Where")
    .Input("input: T")
    .Output("index: int64")
    .Attr("T: {numbertype, bool} = DT_BOOL")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      return Dims{kUnknownDim, c.shape(0).rank()};
    }));

REGISTER_OP("ToBool")
    .Input("input: T")
    .Output("output: bool")
    .Attr("T: type")
    .SetShapeFn(shape_inference::ScalarShape);

StatusOr<SymbolicShapes> UniqueShapes(SymbolicContext& c) {
  const SymbolicShape x = c.shape(0);
  const SymbolicShape vector = SymbolicShape::OfRank(1);
  TF_ASSIGN_OR_RETURN(const int axis,
                      UniqueAxis(x, c.num_inputs() > 1 ? c.operand(1) : IndexOperand(Dims{0}, {})));
  if (axis == kUnknownDim) return SymbolicShapes{SymbolicShape::OfRank(x.rank()), vector, vector};
  Dims y = x.has_rank() ? x.sizes() : vector.sizes();
  y[axis] = kUnknownDim;
  return SymbolicShapes{y, Dims{x[axis]}, vector};
}

void UniqueSignature(OpDefBuilder& op) {
  const bool has_axis = op.name().ends_with("V2");
  op.Input("x: T")
      .Output("y: T")
      .Output("idx: out_idx")
      .Attr("T: type")
      .SetShapeFn(SymbolicShapesFn(UniqueShapes));
  if (has_axis) op.Input("axis: Taxis").Attr("Taxis: {int32, int64} = DT_INT64");
  op.Attr("out_idx: {int32, int64} = DT_INT32");
}

REGISTER_OP("Unique").Apply(UniqueSignature);
REGISTER_OP("UniqueV2").Apply(UniqueSignature);
REGISTER_OP("UniqueWithCounts").Apply(UniqueSignature).Output("count: out_idx");
REGISTER_OP("UniqueWithCountsV2").Apply(UniqueSignature).Output("count: out_idx");

void BoundSignature(OpDefBuilder& op) {
  op.Input("sorted_inputs: T")
      .Input("values: T")
      .Output("output: out_type")
      .Attr("T: type")
      .Attr("out_type: {int32, int64} = DT_INT32")
      .SetShapeFn(
          SymbolicShapeFn([](SymbolicContext& c) { return BoundShape(c.shape(0), c.shape(1)); }));
}

REGISTER_OP("UpperBound").Apply(BoundSignature);
REGISTER_OP("LowerBound").Apply(BoundSignature);

REGISTER_OP("Bucketize")
    .Input("input: T")
    .Output("output: int32")
    .Attr("T: {int32, int64, float, double}")
    .Attr("boundaries: list(float)")
    .SetShapeFn(shape_inference::UnchangedShape);

REGISTER_OP("BoostedTreesBucketize")
    .Input("float_values: num_features * float")
    .Input("bucket_boundaries: num_features * float")
    .Output("buckets: num_features * int32")
    .Attr("num_features: int >= 0")
    .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
      SymbolicShapes shapes(c.num_outputs());
      for (int i = 0; i < c.num_outputs(); ++i) {
        TF_ASSIGN_OR_RETURN(shapes[i],
                            FeatureBucketsShape(c.shape(i), c.shape(c.num_outputs() + i)));
      }
      return shapes;
    }));

REGISTER_OP("Bincount")
    .Input("arr: int32")
    .Input("size: int32")
    .Input("weights: T")
    .Output("bins: T")
    .Attr("T: {int32, int64, float, double}")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) { return BincountShape(c.operand(1)); }));

REGISTER_OP("DenseBincount")
    .Input("input: Tidx")
    .Input("size: Tidx")
    .Input("weights: T")
    .Output("output: T")
    .Attr("Tidx: {int32, int64}")
    .Attr("T: {int32, int64, float, double}")
    .Attr("binary_output: bool = false")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return DenseBincountShape(c.shape(0), c.operand(1));
    }));

REGISTER_OP("NearestNeighbors")
    .Input("points: float")
    .Input("centers: float")
    .Input("k: int64")
    .Output("nearest_center_indices: int64")
    .Output("nearest_center_distances: float")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return NearestNeighborsShape(c.shape(0), c.shape(1), c.operand(2));
    }));

}  // namespace
}  // namespace graphrun
