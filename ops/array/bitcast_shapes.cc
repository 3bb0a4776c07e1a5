#include "ops/array/bitcast_shapes.h"

namespace graphrun {

StatusOr<SymbolicShape> BitcastShape(const SymbolicShape& input, DataType from, DataType to) {
  const int from_size = DataTypeSize(from);
  const int to_size = DataTypeSize(to);
  if (from_size == to_size) return input;
  if (from_size > to_size) return JoinShapes(input, Dims{from_size / to_size});
  int64_t parts = to_size / from_size;
  if (input.rank() == 0 || !MergeSize(SizeFromEnd(input, 1), &parts)) {
    return errors::InvalidArgument("to turn ", from, " into ", to, " the last size must be ", parts,
                                   ", found shape ", input);
  }
  return WithoutLast(input, 1);
}

}  // namespace graphrun
