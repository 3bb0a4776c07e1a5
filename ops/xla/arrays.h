// XLA's operations that move elements. None adds a node where there is nothing to do.
#ifndef GRAPHRUN_OPS_XLA_ARRAYS_H_
#define GRAPHRUN_OPS_XLA_ARRAYS_H_

#include "ops/xla/sizes.h"

namespace graphrun::hlo {

Value Reshape(Value x, const Sizes& sizes);
Value BroadcastTo(Value x, const Sizes& sizes);
Value Reverse(Value x, DimsView axes);

// Axis i of the result is axis `order[i]` of `x`. Untransposed undoes that.
Value Transpose(Value x, DimsView order);
Value Untransposed(Value x, DimsView order);

// `x`, ready to be broadcast to `rank` with its axis i as axis `axes[i]`. Leading axes of size 1
// are left to broadcasting.
Value Aligned(Value x, DimsView axes, int rank);

// 0, 1, ... along `axis`, aligned likewise.
Value Iota(Builder& builder, const Size& count, int64_t axis = 0, int rank = 1);

Value Slice(Value x, const Sizes& starts, const Sizes& limits, const Sizes& strides);
Value SliceAlong(Value x, int64_t axis, const Size& start, const Size& count,
                 const Size& stride = 1);

// Negative amounts cut. `interior` goes between neighbours.
struct Padding {
  Sizes low;
  Sizes high;
  Sizes interior;
};
Value Pad(Value x, Value filler, const Padding& padding);

// As int32. Those that are far out of any range stay so.
Value AsIndices(Value indices);

// These move a window that would stick out back within `x`.
Value DynamicSlice(Value x, const Values& starts, const Sizes& sizes);
Value DynamicUpdateSlice(Value x, Value update, const Values& starts);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_ARRAYS_H_
