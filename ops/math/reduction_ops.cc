// Ops that combine or search the elements along some dimensions.
#include "ops/math/reduction_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"
#include "runtime/registry/op_forms.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/shape_inference.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

ShapeHandle ReducedShape(InferenceContext* c, const AxisMask& reduced, bool keep_dims) {
  return c->MakeShape(ReducedDims<std::vector<DimensionHandle>>(c->input(0).dims(), reduced,
                                                                keep_dims, c->MakeDim(1)));
}

// The axes may have any rank: graphs before producer 21 have matrices of them.
Status ReductionShape(InferenceContext* c) {
  if (!c->RankKnown(c->input(0))) return OkStatus();
  const int rank = c->Rank(c->input(0));
  const bool keep_dims = c->attrs().at("keep_dims").b();
  if (const std::optional<Dims> axes = c->input_integers(1)) {
    TF_ASSIGN_OR_RETURN(const AxisMask reduced, ReducedAxes(*axes, rank));
    c->set_output(0, ReducedShape(c, reduced, keep_dims));
  } else if (keep_dims) {
    c->set_output(0, c->UnknownShapeOfRank(rank));
  }
  return OkStatus();
}

#define REGISTER_REDUCTION_OP(name, types)     \
  REGISTER_OP(name)                            \
      .Input("input: T")                       \
      .Input("reduction_indices: Tidx")        \
      .Output("output: T")                     \
      .Attr("keep_dims: bool = false")         \
      .Attr("T: " types)                       \
      .Attr("Tidx: {int32, int64} = DT_INT32") \
      .Trait(trait::Reduction{name})           \
      .SetShapeFn(ReductionShape)

REGISTER_REDUCTION_OP("Sum", "numbertype").Trait(trait::ReducesSizes{SizeOperation::kAdd});
REGISTER_REDUCTION_OP("Mean", "numbertype");
REGISTER_REDUCTION_OP("Prod", "numbertype").Trait(trait::ReducesSizes{SizeOperation::kMultiply});
REGISTER_REDUCTION_OP("EuclideanNorm", "numbertype");

// Here and in ArgMax and ArgMin, only old releases allowed complex types, and had no kernel for
// them.
REGISTER_REDUCTION_OP("Max", "numbertype").Trait(trait::ReducesSizes{SizeOperation::kMax});
REGISTER_REDUCTION_OP("Min", "numbertype").Trait(trait::ReducesSizes{SizeOperation::kMin});

#define REGISTER_LOGICAL_REDUCTION_OP(name)    \
  REGISTER_OP(name)                            \
      .Input("input: bool")                    \
      .Input("reduction_indices: Tidx")        \
      .Output("output: bool")                  \
      .Attr("keep_dims: bool = false")         \
      .Attr("Tidx: {int32, int64} = DT_INT32") \
      .Trait(trait::Reduction{name})           \
      .SetShapeFn(ReductionShape)

REGISTER_LOGICAL_REDUCTION_OP("All").Trait(trait::ReducesSizes{SizeOperation::kMin});
REGISTER_LOGICAL_REDUCTION_OP("Any").Trait(trait::ReducesSizes{SizeOperation::kMax});

Status ArgExtremeShape(InferenceContext* c) {
  ShapeHandle scalar;
  TF_RETURN_IF_ERROR(errors::WithContext(c->WithRank(c->input(1), 0, &scalar), "dimension"));
  if (!c->RankKnown(c->input(0))) return OkStatus();
  const int rank = c->Rank(c->input(0));
  const std::optional<Dims> given = c->input_integers(1);
  if (!given) {
    c->set_output(0, c->UnknownShapeOfRank(std::max(rank - 1, 0)));
    return OkStatus();
  }
  TF_ASSIGN_OR_RETURN(const int axis, SearchedAxis(c->input_shape(0).dim_sizes(), given->at(0)));
  AxisMask reduced(rank, false);
  reduced[axis] = true;
  c->set_output(0, ReducedShape(c, reduced, /*keep_dims=*/false));
  return OkStatus();
}

REGISTER_OP("ArgMax")
    .Input("input: T")
    .Input("dimension: Tidx")
    .Output("output: output_type")
    .Attr("T: {numbertype, bool}")
    .Attr("Tidx: {int16, int32, int64} = DT_INT32")
    .Attr("output_type: {int16, uint16, int32, int64} = DT_INT64")
    .SetShapeFn(ArgExtremeShape);

REGISTER_OP("ArgMin")
    .Input("input: T")
    .Input("dimension: Tidx")
    .Output("output: output_type")
    .Attr("T: {numbertype, bool}")
    .Attr("Tidx: {int32, int64} = DT_INT32")
    .Attr("output_type: {int32, int64} = DT_INT64")
    .SetShapeFn(ArgExtremeShape);

Status SetTopKShapes(InferenceContext* c, std::optional<int64_t> k) {
  ShapeHandle shape = c->input(0);
  if (!c->RankKnown(shape)) return OkStatus();
  TF_RETURN_IF_ERROR(CheckTopK(c->input_shape(0).dim_sizes(), k.value_or(0)));
  TF_RETURN_IF_ERROR(c->ReplaceDim(shape, -1, c->MakeDim(k.value_or(kUnknownDim)), &shape));
  c->set_output(0, shape);
  c->set_output(1, shape);
  return OkStatus();
}

REGISTER_OP("TopK")
    .Input("input: T")
    .Output("values: T")
    .Output("indices: int32")
    .Attr("k: int >= 0")
    .Attr("sorted: bool = true")
    .Attr("T: realnumbertype")
    .Deprecated(7, "TopKV2 takes k as an input")
    .SetShapeFn([](InferenceContext* c) { return SetTopKShapes(c, c->attrs().at("k").i()); });

REGISTER_OP("TopKV2")
    .Input("input: T")
    .Input("k: Tk")
    .Output("values: T")
    .Output("indices: index_type")
    .Attr("sorted: bool = true")
    .Attr("T: realnumbertype")
    .Attr("Tk: {int16, int32, int64} = DT_INT32")
    .Attr("index_type: {int16, int32, int64} = DT_INT32")
    .SetShapeFn([](InferenceContext* c) -> Status {
      ShapeHandle scalar;
      TF_RETURN_IF_ERROR(errors::WithContext(c->WithRank(c->input(1), 0, &scalar), "k"));
      const std::optional<Dims> k = c->input_integers(1);
      return SetTopKShapes(c, k ? std::optional(k->at(0)) : std::nullopt);
    });

REGISTER_OP("NthElement")
    .Input("input: T")
    .Input("n: int32")
    .Output("values: T")
    .Attr("reverse: bool = false")
    .Attr("T: realnumbertype")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return NthElementShape(c.shape(0), c.operand(1));
    }));

void InTopKSignature(OpDefBuilder& op) {
  op.Input("predictions: float")
      .Input("targets: T")
      .Output("precision: bool")
      .Attr("T: {int32, int64} = DT_INT32")
      .SetShapeFn(
          SymbolicShapeFn([](SymbolicContext& c) { return InTopKShape(c.shape(0), c.shape(1)); }));
}

REGISTER_OP("InTopK").Attr("k: int").Apply(InTopKSignature).Trait(trait::Loss{});
REGISTER_OP("InTopKV2").Apply(InTopKSignature).Input("k: T").Trait(trait::Loss{});

REGISTER_OP("HistogramFixedWidth")
    .Input("values: T")
    .Input("value_range: T")
    .Input("nbins: int32")
    .Output("out: dtype")
    .Attr("T: {int32, int64, float, double}")
    .Attr("dtype: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return HistogramShape(c.shape(1), c.operand(2));
    }));

}  // namespace
}  // namespace graphrun
