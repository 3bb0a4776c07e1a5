// The GPU kernels of Gather, GatherV2 and ResourceGather.
#include "kernels/elements.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/state/variable_access.h"
#include "ops/array/slice_shapes.h"
#include "ops/axis.h"

namespace graphrun::gpu {
namespace {

// `params` is [batches, tables, table_size, run], the indices of input 1 are [batches, picks], and
// the output is [batches, tables, picks, run].
template <typename T>
Status PickSlices(OpKernelContext* context, const Tensor& params, int axis, int batch_dims,
                  const SymbolicShape& shape) {
  const Tensor* const output = NewOutput(context, 0, shape.ToTensorShape());
  if (output->NumElements() == 0) return OkStatus();
  const int64_t tables = CountElements(params, batch_dims, axis);
  const int64_t table_size = params.dim_size(axis);
  const int64_t picks = CountElements(context->input(1), batch_dims, context->input(1).dims());
  const int64_t run = CountElements(params, axis + 1, params.dims());
  const T* const in = Elements<const T>(params);
  T* const out = Elements<T>(*output);
  const Indices indices(context->input(1));
  const IndexChecker checker(context, table_size);
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t table = i / run / picks;
    const int64_t index = indices[table / tables * picks + i / run % picks];
    out[i] = checker.Accepts(index) ? in[(table * table_size + index) * run + i % run] : 0;
  });
  return OkStatus();
}

template <typename T>
Status Gather(OpKernelContext* context) {
  const Tensor& params = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      GatherShape(params.shape(), context->input(1).shape(), 0, 0));
  return PickSlices<T>(context, params, 0, 0, shape);
}

template <typename T>
Status GatherV2(OpKernelContext* context) {
  const Tensor& params = context->input(0);
  const Tensor& indices = context->input(1);
  const IndexOperand given_axis = context->input(2);
  int32 batch_dims = 0;
  TF_RETURN_IF_ERROR(context->op_kernel().node().attrs.Get("batch_dims", &batch_dims));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      GatherV2Shape(params.shape(), indices.shape(), given_axis, batch_dims));
  TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(given_axis[0], params.dims()));
  if (batch_dims < 0) batch_dims += indices.dims();
  return PickSlices<T>(context, params, axis, batch_dims, shape);
}

template <typename T>
Status ResourceGather(OpKernelContext* context) {
  int32 batch_dims = 0;
  TF_RETURN_IF_ERROR(context->op_kernel().node().attrs.Get("batch_dims", &batch_dims));
  if (batch_dims < 0) return errors::InvalidArgument("batch_dims is negative: ", batch_dims);
  TF_ASSIGN_OR_RETURN(const Tensor params, VariableValue(context, 0, DataTypeToEnum<T>::value));
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      GatherShape(params.shape(), context->input(1).shape(), batch_dims, batch_dims));
  return PickSlices<T>(context, params, batch_dims, batch_dims, shape);
}

REGISTER_GPU_FUNCTION(Name("Gather"), "Tparams", Gather);
REGISTER_GPU_FUNCTION(
    Name("GatherV2").HostMemory("axis").TypeConstraint("Tindices", IndexTypes::kDataTypes),
    "Tparams", GatherV2);
REGISTER_GPU_FUNCTION(Name("ResourceGather"), "dtype", ResourceGather);

}  // namespace
}  // namespace graphrun::gpu
