// The CPU kernel of UnravelIndex, which turns row-major positions into coordinates.
#include <utility>

#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/working_memory.h"
#include "ops/array/unravel_shapes.h"

namespace graphrun {
namespace {

Status UnravelIndex(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      UnravelShape(context->input(0).shape(), context->input(1).shape()));
  Dims positions = IntegerValues(context->input(0));
  if (positions.empty()) return errors::InvalidArgument("indices must not be empty");
  TensorShape sizes;
  TF_RETURN_IF_ERROR(TensorShape::BuildTensorShape(IntegerValues(context->input(1)), &sizes));
  if (context->input_dtype(1) == DT_INT32 && !std::in_range<int32>(sizes.num_elements()))
    return errors::InvalidArgument("the product of dims ", sizes, " does not fit in int32");
  TF_RETURN_IF_ERROR(CheckIndexRange("indices", positions, sizes.num_elements()));

  TF_RETURN_IF_ERROR(
      CheckWorkingMemory(sizes.dims() * std::ssize(positions), "coordinates", sizeof(int64_t)));
  Dims coordinates(sizes.dims() * positions.size());
  for (int axis = sizes.dims() - 1; axis >= 0; --axis) {
    for (size_t i = 0; i < positions.size(); ++i) {
      coordinates[axis * positions.size() + i] = positions[i] % sizes.dim_size(axis);
      positions[i] /= sizes.dim_size(axis);
    }
  }
  return SetIndexOutput(context, 0, shape, coordinates);
}

REGISTER_CPU_FUNCTION(UnravelIndex, "UnravelIndex");

}  // namespace
}  // namespace graphrun
