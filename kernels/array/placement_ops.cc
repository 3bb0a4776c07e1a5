// Kernels that put elements where a tensor of indices says.
#include "kernels/cpu/gather.h"
#include "kernels/cpu/run_copier.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "ops/array/placement_shapes.h"
#include "ops/axis.h"

namespace graphrun {
namespace {

// An index out of range leaves its whole row off.
class OneHotOp final : public OpKernel {
 public:
  explicit OneHotOp(OpKernelConstruction* context)
      : OpKernel(context), axis_(node().attrs.at("axis").i()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& indices = context->input(0);
    const Tensor& on = context->input(2);
    const Tensor& off = context->input(3);
    OP_REQUIRES_VALUE(
        const SymbolicShape shape, context,
        OneHotShape(indices.shape(), context->input(1), on.shape(), off.shape(), axis_));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape, off.data()));
    const int axis = axis_ == -1 ? indices.dims() : static_cast<int>(axis_);
    const int64_t depth = shape[axis];
    const int64_t inner = StrideOf(*output, axis);
    const Dims hot = IntegerValues(indices);
    for (int64_t i = 0; i < std::ssize(hot); ++i) {
      if (hot[i] < 0 || hot[i] >= depth) continue;
      CopyRun(on, 0, output, (i / inner * depth + hot[i]) * inner + i % inner);
    }
  }

 private:
  int64_t axis_;
};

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

class ReverseSequenceOp final : public OpKernel {
 public:
  explicit ReverseSequenceOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("seq_dim", &seq_dim_));
    OP_REQUIRES_OK(context, context->GetAttr("batch_dim", &batch_dim_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(
        const SymbolicShape shape, context,
        ReverseSequenceShape(input.shape(), context->input(1).shape(), seq_dim_, batch_dim_));
    const Dims lengths = IntegerValues(context->input(1));
    const int64_t steps = shape[seq_dim_];
    for (const int64_t length : lengths) {
      OP_REQUIRES(
          context, length >= 0 && length <= steps,
          errors::InvalidArgument("seq_lengths must be in [0, ", steps, "], found ", length));
    }
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    for (int64_t i = 0; i < std::ssize(lengths); ++i) {
      const auto part = [&](int64_t start, int64_t count) {
        return StridedView(input.shape()).Slice(batch_dim_, i, 1).Slice(seq_dim_, start, count);
      };
      const StridedView rest = part(lengths[i], steps - lengths[i]);
      StridedCopy(input, part(0, lengths[i]).Reverse(seq_dim_), output, part(0, lengths[i]));
      StridedCopy(input, rest, output, rest);
    }
  }

 private:
  int32 seq_dim_ = 0;
  int32 batch_dim_ = 0;
};

class InvertPermutationOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, SymbolicShape(context->input(0).shape()).Expect("x", {kUnknownDim}));
    const Dims permutation = IntegerValues(context->input(0));
    OP_REQUIRES_OK(context, CheckIndexRange("x", permutation, std::ssize(permutation)));
    Dims inverse(permutation.size(), -1);
    for (int64_t i = 0; i < std::ssize(permutation); ++i) {
      OP_REQUIRES(context, inverse[permutation[i]] == -1,
                  errors::InvalidArgument("x holds ", permutation[i], " twice"));
      inverse[permutation[i]] = i;
    }
    OP_REQUIRES_OK(context, SetIndexOutput(context, 0, inverse));
  }
};

// Where each of several tensors starts in their concatenation.
class ConcatOffsetOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const IndexOperand concat_dim = context->input(0);
    OP_REQUIRES_OK(context, concat_dim.ExpectOneElement("concat_dim"));
    Dims common = IntegerValues(context->input(1));
    OP_REQUIRES_VALUE(const int axis, context,
                      CanonicalAxis(concat_dim[0], static_cast<int>(common.size())));
    common[axis] = kUnknownDim;
    Dims offset(common.size(), 0);
    for (int i = 0; i < num_outputs(); ++i) {
      const IndexOperand sizes = context->input(i + 1);
      OP_REQUIRES_OK(context, sizes.ExpectVector("shape"));
      OP_REQUIRES_VALUE(const SymbolicShape shape, context, sizes.AsShape("shape"));
      OP_REQUIRES_OK(context, shape.Expect("each tensor to concatenate", common));
      OP_REQUIRES_OK(context, SetIndexOutput(context, i, offset));
      OP_REQUIRES_VALUE(offset[axis], context, AddSizes(offset[axis], shape[axis]));
    }
  }
};

REGISTER_KERNEL_BUILDER(Name("OneHot").Device(DEVICE_CPU), OneHotOp);
REGISTER_KERNEL_BUILDER(Name("DynamicStitch").Device(DEVICE_CPU), DynamicStitchOp);
REGISTER_KERNEL_BUILDER(Name("ParallelDynamicStitch").Device(DEVICE_CPU), DynamicStitchOp);
REGISTER_KERNEL_BUILDER(Name("DynamicPartition").Device(DEVICE_CPU), DynamicPartitionOp);
REGISTER_KERNEL_BUILDER(Name("ReverseSequence").Device(DEVICE_CPU), ReverseSequenceOp);
REGISTER_KERNEL_BUILDER(Name("InvertPermutation").Device(DEVICE_CPU), InvertPermutationOp);
REGISTER_KERNEL_BUILDER(Name("ConcatOffset").Device(DEVICE_CPU), ConcatOffsetOp);

}  // namespace
}  // namespace graphrun
