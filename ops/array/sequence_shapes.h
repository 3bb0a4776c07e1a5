// The lengths of Range and LinSpace, which their shape functions and kernels share.
#ifndef GRAPHRUN_OPS_ARRAY_SEQUENCE_SHAPES_H_
#define GRAPHRUN_OPS_ARRAY_SEQUENCE_SHAPES_H_

#include "ops/symbolic_shape.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// Each bound of a Range is a scalar or, as old graphs have it, a vector of one element.
Status CheckRangeOperand(std::string_view name, const PartialTensorShape& shape);

// Fails for a bad operand, a step of zero or one that leads away from the limit, and a length that
// overflows. A floating length has the rounding errors of the operands' own type.
StatusOr<int64_t> RangeLength(const Tensor& start, const Tensor& limit, const Tensor& delta);

StatusOr<SymbolicShape> LinSpaceShape(const SymbolicShape& start, const SymbolicShape& stop,
                                      const IndexOperand& count);

// The first element of a tensor of a floating type.
double FirstFloat(const Tensor& tensor);

// The value nearest to `value` in the floating type `dtype`. Applied after each operation, it
// makes arithmetic in double give the results of arithmetic in that type.
double RoundToType(DataType dtype, double value);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_ARRAY_SEQUENCE_SHAPES_H_
