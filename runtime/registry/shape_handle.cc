#include "runtime/registry/shape_handle.h"

#include <algorithm>

#include "runtime/registry/size_algebra.h"

namespace graphrun::shape_inference {

PartialTensorShape ShapeHandle::ToPartialShape() const {
  if (rank() == kUnknownRank) return {};
  Dims sizes;
  for (const DimensionHandle dim : dims()) sizes.push_back(dim.value());
  return PartialTensorShape(sizes);
}

bool ShapeHandle::SameDims(ShapeHandle other) const {
  return rank() != kUnknownRank && rank() == other.rank() &&
         std::ranges::equal(dims(), other.dims(), &DimensionHandle::SameHandle);
}

ShapeArena::ShapeArena() : algebra_(std::make_unique<SizeAlgebra>()) {}
ShapeArena::ShapeArena(ShapeArena&&) noexcept = default;
ShapeArena& ShapeArena::operator=(ShapeArena&&) noexcept = default;
ShapeArena::~ShapeArena() = default;

DimensionHandle ShapeArena::MakeDim(int64_t size) {
  return DimensionHandle(size < 0 ? algebra_->NewSymbol() : size);
}

ShapeHandle ShapeArena::MakeShape(std::vector<DimensionHandle> dims) {
  for (DimensionHandle& dim : dims) {
    if (algebra_->AsSize(dim.expression()) == kUnknownDim) dim = MakeDim(kUnknownDim);
  }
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
