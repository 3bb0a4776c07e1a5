#include "ops/array/gather_scatter_shapes.h"

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

bool IsEmpty(const SymbolicShape& shape) { return absl::c_linear_search(shape.sizes(), 0); }

Status CheckNotScalar(std::string_view name, const SymbolicShape& shape) {
  if (shape.rank() != 0) return OkStatus();
  return errors::InvalidArgument(name, " must have at least one dimension, found a scalar");
}

}  // namespace

Status CheckScatterShapes(const SymbolicShape& params, const SymbolicShape& indices,
                          const SymbolicShape& updates) {
  TF_RETURN_IF_ERROR(CheckNotScalar("the variable", params));
  if (!params.has_rank() || !indices.has_rank() || updates.rank() == 0) return OkStatus();
  Dims sizes = indices.sizes();
  sizes.insert(sizes.end(), params.sizes().begin() + 1, params.sizes().end());
  return updates.Expect("updates", sizes);
}

StatusOr<SymbolicShape> GatherNdShape(const SymbolicShape& params, const SymbolicShape& indices) {
  TF_RETURN_IF_ERROR(CheckNotScalar("the indexed tensor", params));
  TF_RETURN_IF_ERROR(CheckNotScalar("indices", indices));
  if (!params.has_rank() || !indices.has_rank()) return SymbolicShape();
  const int64_t depth = indices.sizes().back();
  if (!IsKnownSize(depth)) return SymbolicShape();
  if (depth > params.rank()) {
    return errors::InvalidArgument("indices ", indices, " have ", depth,
                                   " coordinates each, too many for shape ", params);
  }
  Dims sizes(indices.sizes().begin(), indices.sizes().end() - 1);
  sizes.insert(sizes.end(), params.sizes().begin() + depth, params.sizes().end());
  return sizes;
}

StatusOr<int64_t> ScatterNdDepth(const SymbolicShape& params, const SymbolicShape& indices,
                                 const SymbolicShape& updates) {
  // TensorFlow also takes a vector of indices as a list of rows.
  if (indices.rank() == 1 && updates.rank() > 0 &&
      (updates.rank() == params.rank() || !params.has_rank())) {
    if (!params.has_rank()) return kUnknownDim;
    if (CheckScatterShapes(params, indices, updates).ok()) return 1;
  }
  TF_ASSIGN_OR_RETURN(const SymbolicShape slices, GatherNdShape(params, indices));
  if (!slices.has_rank()) return kUnknownDim;
  if (!IsEmpty(slices) || !IsEmpty(updates)) {
    TF_RETURN_IF_ERROR(updates.Expect("updates", slices.sizes()));
  }
  return indices.sizes().back();
}

Status CheckAssignable(const SymbolicShape& slice, const SymbolicShape& value) {
  if (!slice.has_rank()) return OkStatus();
  for (int axis = 0; axis < value.rank(); ++axis) {
    const int slice_axis = axis + slice.rank() - value.rank();
    int64_t size = slice_axis < 0 ? 1 : slice[slice_axis];
    if (value[axis] == 1 || MergeSize(value[axis], &size)) continue;
    return errors::InvalidArgument("a value ", value, " does not broadcast to the slice ", slice);
  }
  return OkStatus();
}

}  // namespace graphrun
