#include "ops/linalg/matmul_shapes.h"

#include <algorithm>

#include "ops/symbolic_shape.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

Status Mismatch(std::string_view problem, DimsView a, DimsView b) {
  return errors::InvalidArgument(problem, ", ", DimsString(a), " x ", DimsString(b));
}

}  // namespace

MatMulAttrs MatMulAttrs::Parse(const NodeInfo& node) {
  const AttrMap& attrs = node.attrs;
  if (node.op.find("BatchMatMul") == std::string::npos) {
    return {Batches::kNone, attrs.at("transpose_a").b(), attrs.at("transpose_b").b()};
  }
  return {node.op == "BatchMatMul" ? Batches::kEqual : Batches::kBroadcast, attrs.at("adj_x").b(),
          attrs.at("adj_y").b(), /*conjugate=*/true};
}

Dims MatMulShape::OutputDims() const {
  Dims sizes = batch;
  sizes.insert(sizes.end(), {rows, columns});
  return sizes;
}

StatusOr<MatMulShape> ProductShape(const MatMulAttrs& attrs, DimsView a, DimsView b) {
  using Batches = MatMulAttrs::Batches;
  if (attrs.batches == Batches::kNone && (a.size() != 2 || b.size() != 2)) {
    return Mismatch("both operands must be matrices", a, b);
  }
  if (a.size() < 2 || b.size() < 2) return Mismatch("both operands need rank 2 or more", a, b);

  MatMulShape shape;
  shape.rows = a.last(2)[attrs.transpose_a ? 1 : 0];
  shape.columns = b.last(2)[attrs.transpose_b ? 0 : 1];
  shape.depth = a.last(2)[attrs.transpose_a ? 0 : 1];
  const int64_t b_depth = b.last(2)[attrs.transpose_b ? 1 : 0];
  if (shape.depth != b_depth && IsKnownSize(shape.depth) && IsKnownSize(b_depth)) {
    return Mismatch("inner dimensions differ", a, b);
  }

  const DimsView a_batch = a.first(a.size() - 2);
  const DimsView b_batch = b.first(b.size() - 2);
  if (attrs.batches == Batches::kBroadcast) {
    StatusOr<Dims> batch = BroadcastDims(a_batch, b_batch);
    if (!batch.ok()) return Mismatch("batch dimensions do not broadcast", a, b);
    shape.batch = *std::move(batch);
    return shape;
  }
  if (!PartialTensorShape(a_batch).IsCompatibleWith(PartialTensorShape(b_batch))) {
    return Mismatch("batch dimensions differ", a, b);
  }
  for (size_t i = 0; i < a_batch.size(); ++i) shape.batch.push_back(std::max(a[i], b[i]));
  return shape;
}

}  // namespace graphrun
