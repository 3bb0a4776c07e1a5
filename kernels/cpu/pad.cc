#include "kernels/cpu/pad.h"

#include "kernels/cpu/strided_copy.h"

namespace graphrun {

void PadTensor(const Tensor& in, DimsView before, const void* element, Tensor* out) {
  // Peeling off the two borders of one axis after another writes each element once.
  StridedView inside(out->shape());
  for (int axis = 0; axis < in.dims(); ++axis) {
    const int64_t end = before[axis] + in.dim_size(axis);
    const int64_t after = out->dim_size(axis) - end;
    if (before[axis] > 0) FillView(element, out, StridedView(inside).Slice(axis, 0, before[axis]));
    if (after > 0) FillView(element, out, StridedView(inside).Slice(axis, end, after));
    inside.Slice(axis, before[axis], in.dim_size(axis));
  }
  CopyToView(in, out, inside);
}

}  // namespace graphrun
