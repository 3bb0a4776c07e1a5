#include "ops/shape_algebra.h"

#include "runtime/registry/common_shape_fns.h"

namespace graphrun {

Status ExpectMinRank(std::string_view name, const SymbolicShape& shape, int rank) {
  if (!shape.has_rank() || shape.rank() >= rank) return OkStatus();
  return errors::InvalidArgument(name, " must have rank ", rank, " or more, found shape ", shape);
}

SymbolicShape JoinShapes(const SymbolicShape& first, const SymbolicShape& second) {
  if (!first.has_rank() || !second.has_rank()) return {};
  Dims sizes = first.sizes();
  sizes.insert(sizes.end(), second.sizes().begin(), second.sizes().end());
  return sizes;
}

SymbolicShape WithoutFirst(const SymbolicShape& shape, int count) {
  if (!shape.has_rank()) return {};
  return Dims(shape.sizes().begin() + count, shape.sizes().end());
}

SymbolicShape WithoutLast(const SymbolicShape& shape, int count) {
  if (!shape.has_rank()) return {};
  return Dims(shape.sizes().begin(), shape.sizes().end() - count);
}

StatusOr<SymbolicShape> ShapeAfter(std::string_view name, const SymbolicShape& shape,
                                   const SymbolicShape& prefix) {
  if (!shape.has_rank() || !prefix.has_rank()) return SymbolicShape();
  const int rest = shape.rank() - prefix.rank();
  if (rest < 0 || !WithoutLast(shape, rest).Expect(name, prefix.sizes()).ok()) {
    return errors::InvalidArgument("the shape of ", name, " must start with ", prefix, ", found ",
                                   shape);
  }
  return WithoutFirst(shape, prefix.rank());
}

StatusOr<SymbolicShape> MergeShapes(std::string_view name, const SymbolicShape& shape,
                                    const SymbolicShape& other) {
  if (!shape.has_rank() || !other.has_rank()) return shape.has_rank() ? shape : other;
  TF_RETURN_IF_ERROR(shape.Expect(name, other.sizes()));
  Dims sizes = shape.sizes();
  for (int axis = 0; axis < shape.rank(); ++axis)
    std::ignore = MergeSize(other[axis], &sizes[axis]);
  return sizes;
}

StatusOr<SymbolicShape> BroadcastShapes(const SymbolicShape& a, const SymbolicShape& b) {
  if (!a.has_rank() || !b.has_rank()) return SymbolicShape();
  const auto without_symbols = [](Dims sizes) {
    for (int64_t& size : sizes) size = std::max(size, kUnknownDim);
    return sizes;
  };
  TF_ASSIGN_OR_RETURN(Dims sizes,
                      BroadcastDims(without_symbols(a.sizes()), without_symbols(b.sizes())));
  for (int distance = 1; distance <= std::ssize(sizes); ++distance) {
    sizes[sizes.size() - distance] =
        BroadcastSize(distance <= a.rank() ? SizeFromEnd(a, distance) : 1,
                      distance <= b.rank() ? SizeFromEnd(b, distance) : 1);
  }
  return sizes;
}

StatusOr<int64_t> ScalarSize(std::string_view name, const IndexOperand& operand) {
  TF_RETURN_IF_ERROR(operand.ExpectScalar(name));
  return operand.SizeAt(name, 0);
}

}  // namespace graphrun
