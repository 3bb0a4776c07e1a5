#include "kernels/sparse/row_splits.h"

#include "kernels/outputs.h"

namespace graphrun {

Status CheckRowSplits(std::string_view name, DimsView splits, int64_t count) {
  if (splits.empty() || splits[0] != 0) return errors::InvalidArgument(name, " must start with 0");
  if (!std::ranges::is_sorted(splits)) return errors::InvalidArgument(name, " must not decrease");
  if (IsKnownSize(count) && splits.back() != count) {
    return errors::InvalidArgument(name, " must end with ", count, ", found ", splits.back());
  }
  return OkStatus();
}

int64_t LongestRow(DimsView splits) {
  int64_t longest = 0;
  for (size_t i = 1; i < splits.size(); ++i) longest = std::max(longest, splits[i] - splits[i - 1]);
  return longest;
}

Status SetSparseOutputs(OpKernelContext* context, int indices_output, int shape_output,
                        DimsView outer, DimsView splits) {
  TF_ASSIGN_OR_RETURN(Tensor * indices, NewOutput(context, indices_output,
                                                  Dims{splits.back(), std::ssize(outer) + 1}));
  int64* next = indices->data<int64>();
  Dims position(outer.size(), 0);
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    for (int64_t column = 0; column < splits[row + 1] - splits[row]; ++column) {
      next = std::copy(position.begin(), position.end(), next);
      *next++ = column;
    }
    for (int64_t axis = std::ssize(outer) - 1; axis >= 0 && ++position[axis] == outer[axis]; --axis)
      position[axis] = 0;
  }
  Dims shape(outer.begin(), outer.end());
  shape.push_back(LongestRow(splits));
  return SetIndexOutput(context, shape_output, shape);
}

}  // namespace graphrun
