// The CPU kernel of GatherNd and ResourceGatherNd.
#include "kernels/array/nd_indexing_op.h"
#include "kernels/cpu/gather.h"
#include "kernels/cpu/run_copier.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/state/variable_access.h"
#include "ops/array/gather_scatter_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Copies run `runs[i]` of `from` to run i of `to`, which is zeros where that is negative.
void GatherOrZero(const Tensor& from, DimsView runs, Tensor* to) {
  const int64_t run_length = to->NumElements() / std::ssize(runs);
  const int64_t run_bytes = run_length * DataTypeSize(from.dtype());
  const auto is_skipped = [](int64_t run) { return run < 0; };
  if (std::ranges::any_of(runs, is_skipped)) FillView(nullptr, to, StridedView(to->shape()));
  ParallelFor(std::ssize(runs), CyclesPerRun(run_bytes), [&](int64_t begin, int64_t end) {
    while (begin < end) {
      const int64_t stop =
          std::find_if(&runs[begin], runs.begin() + end, is_skipped) - runs.begin();
      GatherRuns(from.dtype(), run_length, from.data(), runs.subspan(begin, stop - begin),
                 static_cast<char*>(to->data()) + begin * run_bytes);
      begin = stop + 1;
    }
  });
}

class GatherNdOp final : public NdIndexingOp {
 public:
  using NdIndexingOp::NdIndexingOp;

  void Compute(OpKernelContext* context) override {
    Tensor params = context->input(0);
    if (params.dtype() != output_type(0)) {
      OP_REQUIRES_VALUE(params, context, VariableValue(context, 0, output_type(0)));
    }
    const Tensor& indices = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      GatherNdShape(params.shape(), indices.shape()));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    if (output->NumElements() == 0) return;
    const int64_t depth = indices.shape().dim_sizes().back();
    OP_REQUIRES_VALUE(const Tensor runs, context,
                      Positions(context, indices, params, depth, *output));
    GatherOrZero(params, runs.values<int64>(), output);
  }
};

REGISTER_KERNEL_BUILDER(Name("GatherNd").Device(DEVICE_CPU), GatherNdOp);
REGISTER_KERNEL_BUILDER(Name("ResourceGatherNd").Device(DEVICE_CPU), GatherNdOp);

}  // namespace
}  // namespace graphrun
