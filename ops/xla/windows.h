// XLA's operations on sliding windows, but for convolutions.
#ifndef GRAPHRUN_OPS_XLA_WINDOWS_H_
#define GRAPHRUN_OPS_XLA_WINDOWS_H_

#include "ops/xla/arrays.h"
#include "ops/xla/computation.h"

namespace graphrun::hlo {

// Each list has a size for each axis.
struct Window {
  // `table` has the low and the high padding of each axis in turn.
  void SetPadding(const Sizes& table);

  // Fills in the lists that are empty, and checks the others.
  void Validate(int rank);

  Padding AsPadding() const;

  // How many windows fit into an axis of this size, once it is padded.
  Size PositionsAlong(int axis, const Size& padded) const;

  Sizes sizes;
  Sizes strides;
  Sizes input_dilations;
  Sizes dilations;
  Sizes low;
  Sizes high;
};

Values ReduceWindow(const Values& inputs, const Values& initial, Window window,
                    const Computation& body);

// In each window of `operand`, `select` picks an element by saying whether it prefers the earlier
// of two. The window's element of `source` is combined by `scatter` into that place.
Value SelectAndScatter(Value operand, Value source, Value initial, Window window,
                       const Computation& select, const Computation& scatter);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_WINDOWS_H_
