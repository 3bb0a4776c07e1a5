#include "runtime/registry/shape_handle.h"

namespace graphrun::shape_inference {

PartialTensorShape ShapeHandle::ToPartialShape() const {
  if (rank() == kUnknownRank) return {};
  Dims sizes;
  for (const DimensionHandle dim : dims()) sizes.push_back(dim.value());
  return PartialTensorShape(sizes);
}

DimensionHandle ShapeArena::MakeDim(int64_t size) {
  return DimensionHandle(&dims_.emplace_back(size < 0 ? kUnknownDim : size));
}

ShapeHandle ShapeArena::MakeShape(std::vector<DimensionHandle> dims) {
  shapes_.push_back({/*rank_known=*/true, std::move(dims)});
  return ShapeHandle(&shapes_.back());
}

ShapeHandle ShapeArena::MakeShape(const PartialTensorShape& shape) {
  if (shape.unknown_rank()) return UnknownShape();
  std::vector<DimensionHandle> dims;
  dims.reserve(shape.dims());
  for (const int64_t size : shape.dim_sizes()) dims.push_back(MakeDim(size));
  return MakeShape(std::move(dims));
}

ShapeHandle ShapeArena::UnknownShape() {
  shapes_.push_back({/*rank_known=*/false, {}});
  return ShapeHandle(&shapes_.back());
}

}  // namespace graphrun::shape_inference
