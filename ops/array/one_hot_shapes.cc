#include "ops/array/one_hot_shapes.h"

#include "ops/shape_algebra.h"

namespace graphrun {

StatusOr<SymbolicShape> OneHotShape(const SymbolicShape& indices, const IndexOperand& depth,
                                    const SymbolicShape& on_value, const SymbolicShape& off_value,
                                    int64_t axis) {
  TF_RETURN_IF_ERROR(on_value.Expect("on_value", {}));
  TF_RETURN_IF_ERROR(off_value.Expect("off_value", {}));
  TF_ASSIGN_OR_RETURN(const int64_t size, ScalarSize("depth", depth));
  if (!indices.has_rank()) return SymbolicShape();
  if (axis < -1 || axis > indices.rank()) {
    return errors::InvalidArgument("axis must be -1 or in [0, ", indices.rank(), "], found ", axis);
  }
  Dims sizes = indices.sizes();
  sizes.insert(axis == -1 ? sizes.end() : sizes.begin() + axis, size);
  return sizes;
}

}  // namespace graphrun
