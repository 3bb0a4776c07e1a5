// Matrix products.
#include "ops/linalg/einsum_shapes.h"
#include "ops/linalg/matmul_shapes.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

Status InferProduct(InferenceContext* c, ShapeHandle a, ShapeHandle b) {
  const MatMulAttrs attrs = MatMulAttrs::Parse(c->node());
  if (attrs.batches != MatMulAttrs::Batches::kBroadcast) {
    const int rank =
        attrs.batches == MatMulAttrs::Batches::kNone ? 2 : std::max(a.rank(), b.rank());
    if (!c->RankKnown(a)) a = c->UnknownShapeOfRank(rank);
    if (!c->RankKnown(b)) b = c->UnknownShapeOfRank(rank);
  }
  if (!c->RankKnown(a) || !c->RankKnown(b)) return OkStatus();
  TF_RETURN_IF_ERROR(
      ProductShape(attrs, a.ToPartialShape().dim_sizes(), b.ToPartialShape().dim_sizes()).status());
  ShapeHandle batch;
  ShapeHandle b_batch;
  TF_RETURN_IF_ERROR(c->Subshape(a, 0, -2, &batch));
  TF_RETURN_IF_ERROR(c->Subshape(b, 0, -2, &b_batch));
  TF_RETURN_IF_ERROR(attrs.batches == MatMulAttrs::Batches::kBroadcast
                         ? BroadcastBinaryOpOutputShapeFnHelper(
                               c, batch, b_batch, /*incompatible_shape_error=*/true, &batch)
                         : c->Merge(batch, b_batch, &batch));
  std::vector<DimensionHandle> dims(batch.dims().begin(), batch.dims().end());
  dims.push_back(c->Dim(a, attrs.transpose_a ? -1 : -2));
  dims.push_back(c->Dim(b, attrs.transpose_b ? -2 : -1));
  c->set_output(0, c->MakeShape(dims));
  return OkStatus();
}

Status ProductOfInputs(InferenceContext* c) { return InferProduct(c, c->input(0), c->input(1)); }

std::optional<ContractionAxes> AxesOfProduct(const NodeInfo& node, int a_rank, int b_rank) {
  const MatMulAttrs attrs = MatMulAttrs::Parse(node);
  const char* const batch = attrs.batches == MatMulAttrs::Batches::kNone ? "" : "...";
  const std::string equation = StrCat(batch, attrs.transpose_a ? "km," : "mk,", batch,
                                      attrs.transpose_b ? "nk->" : "kn->", batch, "mn");
  std::optional<ContractionAxes> axes =
      EinsumEquation::Parse(equation, 2)->AsContraction(a_rank, b_rank);
  if (!axes || attrs.batches != MatMulAttrs::Batches::kEqual) return axes;
  if (a_rank != b_rank) return std::nullopt;
  // These batch axes do not broadcast, so they get labels beyond the letters.
  for (Dims* labels : {&axes->first, &axes->second, &axes->output}) {
    for (int64_t& label : *labels) label = label < 0 ? 'z' - label : label;
  }
  return axes;
}

void MultipliesMatrices(OpDefBuilder& op) {
  op.Trait(trait::Contraction{AxesOfProduct}).Trait(trait::Costly{}).SetShapeFn(ProductOfInputs);
}

void BatchProductAttrs(OpDefBuilder& op) {
  op.Attr("adj_x: bool = false")
      .Attr("adj_y: bool = false")
      .Attr("grad_x: bool = false")
      .Attr("grad_y: bool = false")
      .Apply(MultipliesMatrices);
}

void BatchMatMulSignature(OpDefBuilder& op) {
  op.Input("x: T").Input("y: T").Output("output: T").Apply(BatchProductAttrs);
}

REGISTER_OP("MatMul")
    .Input("a: T")
    .Input("b: T")
    .Output("product: T")
    .Attr("transpose_a: bool = false")
    .Attr("transpose_b: bool = false")
    .Attr(
        "T: {bfloat16, half, float, double, int32, int64, uint8, uint16, uint32, uint64, "
        "complex64, "
        "complex128}")
    .Attr("grad_a: bool = false")
    .Attr("grad_b: bool = false")
    .Apply(MultipliesMatrices);

REGISTER_OP("BatchMatMul")
    .Attr("T: {bfloat16, half, float, double, int32, int64, complex64, complex128}")
    .Apply(BatchMatMulSignature);

REGISTER_OP("BatchMatMulV2")
    .Attr(
        "T: {bfloat16, half, float, double, int16, int32, int64, uint8, uint16, uint32, uint64, "
        "complex64, complex128}")
    .Apply(BatchMatMulSignature);

REGISTER_OP("BatchMatMulV3")
    .Input("x: Ta")
    .Input("y: Tb")
    .Output("output: Tout")
    .Attr(
        "Ta: {bfloat16, half, float, double, uint8, int8, int16, int32, int64, complex64, "
        "complex128}")
    .Attr(
        "Tb: {bfloat16, half, float, double, uint8, int8, int16, int32, int64, complex64, "
        "complex128}")
    .Attr("Tout: {bfloat16, half, float, double, int16, int32, int64, complex64, complex128}")
    .Apply(BatchProductAttrs);

// The operands are dense. That one has many zeros is a hint, which changes nothing here.
REGISTER_OP("SparseMatMul")
    .Input("a: Ta")
    .Input("b: Tb")
    .Output("product: float")
    .Attr("transpose_a: bool = false")
    .Attr("transpose_b: bool = false")
    .Attr("a_is_sparse: bool = false")
    .Attr("b_is_sparse: bool = false")
    .Attr("Ta: {float, bfloat16} = DT_FLOAT")
    .Attr("Tb: {float, bfloat16} = DT_FLOAT")
    .Apply(MultipliesMatrices);

}  // namespace
}  // namespace graphrun
