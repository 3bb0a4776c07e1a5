#include "kernels/cpu/checked_indices.h"

#include <algorithm>

#include "kernels/type_dispatch.h"

namespace graphrun {
namespace {

// "[1,0]" for element `index` of a tensor of `shape`.
std::string PositionString(const TensorShape& shape, int64_t index) {
  Dims position(shape.dims());
  for (int axis = shape.dims() - 1; axis >= 0; --axis) {
    position[axis] = index % shape.dim_size(axis);
    index /= shape.dim_size(axis);
  }
  return DimsString(position);
}

StatusOr<Tensor> Widened(OpKernelContext* context, const Tensor& indices) {
  Tensor wide;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, indices.shape(), &wide));
  DispatchType<TypeList<int16, uint16, int32, int64>>(indices.dtype(), [&]<typename Index>() {
    std::copy_n(indices.data<Index>(), indices.NumElements(), wide.data<int64>());
  });
  return wide;
}

}  // namespace

StatusOr<Tensor> CheckedIndices(OpKernelContext* context, const Tensor& indices, int64_t limit) {
  TF_ASSIGN_OR_RETURN(Tensor checked, Widened(context, indices));
  const absl::Span<int64> values = checked.values<int64>();
  const int64* bad = std::ranges::find_if(values, [=](int64 i) { return i < 0 || i >= limit; });
  if (bad == values.end()) return checked;
  return errors::InvalidArgument("indices", PositionString(indices.shape(), bad - values.begin()),
                                 " = ", *bad, " is not in [0, ", limit, ")");
}

StatusOr<Tensor> CheckedPositions(OpKernelContext* context, const Tensor& indices, int64_t count,
                                  DimsView sizes, BadIndices policy) {
  TF_ASSIGN_OR_RETURN(const Tensor wide, Widened(context, indices));
  Tensor positions;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, {count}, &positions));
  for (int64_t i = 0; i < count; ++i) {
    const DimsView tuple = wide.values<int64>().subspan(i * sizes.size(), sizes.size());
    int64_t position = 0;
    for (size_t axis = 0; axis < sizes.size() && position >= 0; ++axis) {
      const bool is_inside = tuple[axis] >= 0 && tuple[axis] < sizes[axis];
      position = is_inside ? position * sizes[axis] + tuple[axis] : -1;
    }
    if (position < 0 && policy == BadIndices::kFail) {
      return errors::InvalidArgument("index number ", i, ", [", StrJoin(tuple, ","),
                                     "], lies outside the sizes ", DimsString(sizes));
    }
    positions.data<int64>()[i] = position;
  }
  return positions;
}

}  // namespace graphrun
