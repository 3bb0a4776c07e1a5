// The GPU kernels of Gather, GatherV2, ResourceGather and GatherNd.
#include "kernels/array/nd_indexing_op.h"
#include "kernels/elements.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/state/variable_access.h"
#include "ops/array/gather_scatter_shapes.h"
#include "ops/array/slice_shapes.h"
#include "ops/axis.h"

namespace graphrun::gpu {
namespace {

// `params` is [batches, tables, table_size, run], the indices of input 1 are [batches, picks], and
// the output is [batches, tables, picks, run].
template <typename Word>
Status PickWords(OpKernelContext* context, const Tensor& params, int axis, int batch_dims,
                 const SymbolicShape& shape) {
  const Tensor* const output = NewOutput(context, 0, shape.ToTensorShape());
  if (output->NumElements() == 0) return OkStatus();
  const int64_t tables = CountElements(params, batch_dims, axis);
  const int64_t table_size = params.dim_size(axis);
  const int64_t picks = CountElements(context->input(1), batch_dims, context->input(1).dims());
  const int64_t run = CountElements(params, axis + 1, params.dims());
  const Word* const in = Words<const Word>(params);
  Word* const out = Words<Word>(*output);
  const Indices indices(context->input(1));
  const IndexChecker checker(context, table_size);
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t table = i / run / picks;
    const int64_t index = indices[table / tables * picks + i / run % picks];
    out[i] = checker.Accepts(index) ? in[(table * table_size + index) * run + i % run] : 0;
  });
  return OkStatus();
}

Status PickSlices(OpKernelContext* context, const Tensor& params, int axis, int batch_dims,
                  const SymbolicShape& shape) {
  const int bytes = DataTypeSize(params.dtype());
  const auto pick = bytes == 2   ? PickWords<uint16>
                    : bytes == 4 ? PickWords<uint32>
                                 : PickWords<uint64>;
  return pick(context, params, axis, batch_dims, shape);
}

Status Gather(OpKernelContext* context) {
  const Tensor& params = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      GatherShape(params.shape(), context->input(1).shape(), 0, 0));
  return PickSlices(context, params, 0, 0, shape);
}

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
  return PickSlices(context, params, axis, batch_dims, shape);
}

Status ResourceGather(OpKernelContext* context) {
  int32 batch_dims = 0;
  TF_RETURN_IF_ERROR(context->op_kernel().node().attrs.Get("batch_dims", &batch_dims));
  if (batch_dims < 0) return errors::InvalidArgument("batch_dims is negative: ", batch_dims);
  TF_ASSIGN_OR_RETURN(const Tensor params,
                      VariableValue(context, 0, context->expected_output_dtype(0)));
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      GatherShape(params.shape(), context->input(1).shape(), batch_dims, batch_dims));
  return PickSlices(context, params, batch_dims, batch_dims, shape);
}

template <typename T>
class GatherNdOp final : public NdIndexingOp {
 public:
  using NdIndexingOp::NdIndexingOp;

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Pick(context)); }

  // It is public for nvcc's sake.
  Status Pick(OpKernelContext* context) const {
    const Tensor& params = context->input(0);
    const Tensor& given = context->input(1);
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape, GatherNdShape(params.shape(), given.shape()));
    const Tensor* const output = NewOutput(context, 0, shape.ToTensorShape());
    if (output->NumElements() == 0) return OkStatus();
    const int depth = static_cast<int>(given.shape().dim_sizes().back());
    const int64_t run = CountElements(params, depth, params.dims());
    std::array<int64_t, 7> sizes{};  // TensorFlow's limit too.
    if (depth > std::ssize(sizes))
      return errors::Unimplemented("an index has ", depth, " coordinates, but a GPU takes ",
                                   sizes.size());
    std::copy_n(params.shape().dim_sizes().begin(), depth, sizes.begin());
    const T* const in = Elements<const T>(params);
    T* const out = Elements<T>(*output);
    const Indices indices(given);
    const IndexChecker checker(context, 0);
    const bool skips = skips_bad_indices();
    Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
      int64_t position = 0;
      out[i] = 0;
      for (int axis = 0; axis < depth; ++axis) {
        const int64_t index = indices[i / run * depth + axis];
        if (skips ? index < 0 || index >= sizes[axis] : !checker.Accepts(index, sizes[axis]))
          return;
        position = position * sizes[axis] + index;
      }
      out[i] = in[position * run + i % run];
    });
    return OkStatus();
  }
};

REGISTER_GPU_KERNEL(Name("GatherNd").TypeConstraint("Tindices", IndexTypes::kDataTypes), "Tparams",
                    GatherNdOp);
REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(Name("Gather"), "Tparams", FunctionKernel<Gather>);
REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(
    Name("GatherV2").HostMemory("axis").TypeConstraint("Tindices", IndexTypes::kDataTypes),
    "Tparams", FunctionKernel<GatherV2>);
REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(Name("ResourceGather"), "dtype", FunctionKernel<ResourceGather>);

}  // namespace
}  // namespace graphrun::gpu
