// The GPU kernel of OneHot.
#include "kernels/elements.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "ops/array/one_hot_shapes.h"

namespace graphrun::gpu {
namespace {

template <typename T>
Status OneHot(OpKernelContext* context) {
  const Tensor& given = context->input(0);
  const int64_t given_axis = AttrOf(*context, "axis").i();
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      OneHotShape(given.shape(), context->input(1), context->input(2).shape(),
                                  context->input(3).shape(), given_axis));
  const Tensor* const output = NewOutput(context, 0, shape.ToTensorShape());
  const int axis = given_axis == -1 ? given.dims() : static_cast<int>(given_axis);
  const int64_t depth = shape[axis];
  const int64_t inner = CountElements(*output, axis + 1, output->dims());
  const T on = *context->input(2).data<T>();
  const T off = *context->input(3).data<T>();
  const Indices indices(given);
  T* const out = Elements<T>(*output);
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    out[i] = indices[i / inner / depth * inner + i % inner] == i / inner % depth ? on : off;
  });
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("OneHot")
                          .HostMemory("depth")
                          .HostMemory("on_value")
                          .HostMemory("off_value")
                          .TypeConstraint("TI", IndexTypes::kDataTypes),
                      "T", OneHot);

}  // namespace
}  // namespace graphrun::gpu
