// DynamicPartition, which deals out rows, and DynamicStitch, which puts them together again.
#include "kernels/cpu/gather.h"
#include "kernels/cpu/run_copier.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "ops/array/dynamic_stitch_shapes.h"

namespace graphrun {
namespace {

// The last of several rows for one index wins, and rows that no index names are zero.
class DynamicStitchOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const int count = num_inputs() / 2;
    std::vector<IndexOperand> indices;
    for (int i = 0; i < count; ++i) indices.emplace_back(context->input(i));
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      DynamicStitchShape(indices, [&](int i) -> SymbolicShape {
                        return context->input(count + i).shape();
                      }));
    OP_REQUIRES_VALUE(Tensor * merged, context, NewFilledOutput(context, 0, shape));
    if (merged->NumElements() == 0) return;
    const int64_t row_length = StrideOf(*merged, 0);
    const int64_t row_bytes = row_length * DataTypeSize(merged->dtype());
    char* const to = ElementAt(*merged, 0);
    WithRunCopier(merged->dtype(), row_length, [&](auto copy) {
      for (int i = 0; i < count; ++i) {
        const char* const from = ElementAt(context->input(count + i), 0);
        const int64_t rows = indices[i].count();
        for (int64_t row = 0; row < rows; ++row)
          copy(from + row * row_bytes, to + indices[i][row] * row_bytes);
      }
    });
  }
};

class DynamicPartitionOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& data = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape row, context,
                      ShapeAfter("data", data.shape(), context->input(1).shape()));
    const Dims partitions = IntegerValues(context->input(1));
    OP_REQUIRES_OK(context, CheckIndexRange("partitions", partitions, num_outputs()));
    std::vector<Dims> members(num_outputs());
    for (int64_t i = 0; i < std::ssize(partitions); ++i) members[partitions[i]].push_back(i);
    for (int i = 0; i < num_outputs(); ++i) {
      OP_REQUIRES_VALUE(Tensor * output, context,
                        NewOutput(context, i, JoinShapes(Dims{std::ssize(members[i])}, row)));
      if (output->NumElements() == 0) continue;
      GatherRuns(data.dtype(), StrideOf(*output, 0), data.data(), members[i], output->data());
    }
  }
};

REGISTER_KERNEL_BUILDER(Name("DynamicStitch").Device(DEVICE_CPU), DynamicStitchOp);
REGISTER_KERNEL_BUILDER(Name("ParallelDynamicStitch").Device(DEVICE_CPU), DynamicStitchOp);
REGISTER_KERNEL_BUILDER(Name("DynamicPartition").Device(DEVICE_CPU), DynamicPartitionOp);

}  // namespace
}  // namespace graphrun
