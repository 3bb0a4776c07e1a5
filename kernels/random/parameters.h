// The parameters of a distribution, which are the last inputs of its op.
#ifndef GRAPHRUN_KERNELS_RANDOM_PARAMETERS_H_
#define GRAPHRUN_KERNELS_RANDOM_PARAMETERS_H_

#include <vector>

#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "ops/shape_algebra.h"

namespace graphrun {

// The shapes of the last `count` inputs.
inline SymbolicShapes ParameterShapes(const OpKernelContext& context, int count) {
  SymbolicShapes shapes;
  for (int i = context.num_inputs() - count; i < context.num_inputs(); ++i)
    shapes.emplace_back(context.input(i).shape());
  return shapes;
}

// The last `count` inputs as doubles, broadcast to `shape`, which they fit.
inline StatusOr<std::vector<Tensor>> BroadcastParameters(OpKernelContext* context, int count,
                                                         const TensorShape& shape) {
  std::vector<Tensor> parameters(count);
  for (int i = 0; i < count; ++i) {
    const Tensor& input = context->input(context->num_inputs() - count + i);
    TF_ASSIGN_OR_RETURN(const Tensor wide, ConvertedTo(context, input, DT_DOUBLE));
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, shape, &parameters[i]));
    CopyFromView(wide, StridedView(wide.shape()).BroadcastTo(shape.dim_sizes()), &parameters[i]);
  }
  return parameters;
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_PARAMETERS_H_
