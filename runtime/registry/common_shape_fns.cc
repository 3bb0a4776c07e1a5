#include "runtime/registry/common_shape_fns.h"

#include <algorithm>

#include "runtime/registry/size_algebra.h"

namespace graphrun {

StatusOr<Dims> BroadcastDims(DimsView a, DimsView b) {
  const DimsView longer = a.size() >= b.size() ? a : b;
  const DimsView shorter = a.size() >= b.size() ? b : a;
  Dims result(longer.begin(), longer.end());
  int64_t* size = result.data() + longer.size() - shorter.size();
  for (const int64_t other : shorter) {
    if (*size == 1 || (*size == kUnknownDim && other != 1)) {
      *size = other;
    } else if (other != 1 && other != kUnknownDim && other != *size) {
      return errors::InvalidArgument("shapes ", DimsString(a), " and ", DimsString(b),
                                     " do not broadcast");
    }
    ++size;
  }
  return result;
}

namespace shape_inference {
namespace {

Status UnchangedShapeIf(InferenceContext* c, int32_t rank,
                        Status (InferenceContext::*check)(ShapeHandle, int64_t, ShapeHandle*)) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR((c->*check)(c->input(0), rank, &shape));
  c->set_output(0, shape);
  return OkStatus();
}

}  // namespace

Status UnchangedShape(InferenceContext* c) {
  c->ForwardInput(0, 0);
  return OkStatus();
}

Status UnchangedShapeWithRank(InferenceContext* c, int32_t rank) {
  return UnchangedShapeIf(c, rank, &InferenceContext::WithRank);
}

Status UnchangedShapeWithRankAtLeast(InferenceContext* c, int32_t rank) {
  return UnchangedShapeIf(c, rank, &InferenceContext::WithRankAtLeast);
}

Status UnchangedShapeWithRankAtMost(InferenceContext* c, int32_t rank) {
  return UnchangedShapeIf(c, rank, &InferenceContext::WithRankAtMost);
}

Status NoOutputs(InferenceContext* /*c*/) { return OkStatus(); }

Status ScalarShape(InferenceContext* c) {
  c->set_output(0, c->Scalar());
  return OkStatus();
}

Status UnknownShape(InferenceContext* c) {
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->UnknownShape());
  return OkStatus();
}

Status ExplicitShape(InferenceContext* c) {
  PartialTensorShape shape;
  TF_RETURN_IF_ERROR(c->GetAttr("shape", &shape));
  c->set_output_shape(0, shape);
  return OkStatus();
}

Status ExplicitShapes(InferenceContext* c) {
  std::vector<PartialTensorShape> shapes;
  TF_RETURN_IF_ERROR(c->GetAttr("shapes", &shapes));
  if (static_cast<int>(shapes.size()) != c->num_outputs()) {
    return errors::InvalidArgument("attr 'shapes' has ", shapes.size(), " shapes for ",
                                   c->num_outputs(), " outputs");
  }
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output_shape(i, shapes[i]);
  return OkStatus();
}

Status RandomShape(InferenceContext* c) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(0, &shape));
  c->set_output(0, shape);
  return OkStatus();
}

Status MergeBothInputsShapeFn(InferenceContext* c) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->Merge(c->input(0), c->input(1), &shape));
  c->set_output(0, shape);
  return OkStatus();
}

Status BroadcastBinaryOpShapeFn(InferenceContext* c) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(BroadcastBinaryOpOutputShapeFnHelper(c, c->input(0), c->input(1),
                                                          /*incompatible_shape_error=*/true,
                                                          &shape));
  c->set_output(0, shape);
  return OkStatus();
}

Status BroadcastBinaryOpOutputShapeFnHelper(InferenceContext* c, ShapeHandle a, ShapeHandle b,
                                            bool incompatible_shape_error, ShapeHandle* out) {
  *out = c->UnknownShape();
  if (!c->RankKnown(a) || !c->RankKnown(b)) return OkStatus();
  const StatusOr<Dims> sizes =
      BroadcastDims(a.ToPartialShape().dim_sizes(), b.ToPartialShape().dim_sizes());
  if (!sizes.ok()) {
    *out = c->Scalar();
    return incompatible_shape_error ? Status(sizes.status()) : OkStatus();
  }

  const DimensionHandle one = c->MakeDim(1);
  std::vector<DimensionHandle> dims;
  for (int from_end = static_cast<int>(sizes->size()); from_end > 0; --from_end) {
    const DimensionHandle x = from_end <= a.rank() ? c->Dim(a, -from_end) : one;
    const DimensionHandle y = from_end <= b.rank() ? c->Dim(b, -from_end) : one;
    const bool is_certain = x.SameHandle(y) || x.value() == 1 || y.value() == 1;
    if (!is_certain && !incompatible_shape_error) return OkStatus();
    dims.emplace_back(c->algebra().Broadcast(x.expression(), y.expression()));
  }
  *out = c->MakeShape(dims);
  return OkStatus();
}

}  // namespace shape_inference
}  // namespace graphrun
