// Kernels that reorder axes, or the elements along them.
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/type_dispatch.h"
#include "ops/array/transpose_shapes.h"
#include "ops/axis.h"
#include "ops/shape_algebra.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

class TransposeOp final : public OpKernel {
 public:
  explicit TransposeOp(OpKernelConstruction* context)
      : OpKernel(context),
        conjugates_(type_string() == "ConjugateTranspose" && DataTypeIsComplex(input_type(0))) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand permutation = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      TransposeShape(input.shape(), permutation));
    OP_REQUIRES_VALUE(const Dims axes, context, DistinctAxes("perm", permutation, input.dims()));
    const StridedView view = StridedView(input.shape()).Permute(axes);
    if (!conjugates_) return context->SetStatus(SetOutputToView(context, 0, shape, input, view));

    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    CopyFromView(input, view, output);
    DispatchType<ComplexTypes>(output->dtype(), [output]<typename T>() {
      for (T& value : output->values<T>()) value = std::conj(value);
    });
  }

 private:
  const bool conjugates_;
};

class ReverseOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const Tensor& flags = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      ReverseShape(input.shape(), flags.shape()));
    StridedView view(input.shape());
    for (int axis = 0; axis < input.dims(); ++axis) {
      if (flags.data<bool>()[axis]) view.Reverse(axis);
    }
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

class ReverseV2Op final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand listed = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context, ReverseV2Shape(input.shape(), listed));
    OP_REQUIRES_VALUE(const Dims axes, context, DistinctAxes("axis", listed, input.dims()));
    StridedView view(input.shape());
    for (const int64_t axis : axes) view.Reverse(static_cast<int>(axis));
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

// Each axis from `axis` on that has a shift cuts the copy in two.
void CopyRolled(const Tensor& from, StridedView source, Tensor* to, StridedView target,
                DimsView shifts, int axis) {
  for (; axis < from.dims(); ++axis) {
    const int64_t shift = shifts[axis];
    if (shift == 0) continue;
    const int64_t rest = from.dim_size(axis) - shift;
    CopyRolled(from, StridedView(source).Slice(axis, rest, shift), to,
               StridedView(target).Slice(axis, 0, shift), shifts, axis + 1);
    source.Slice(axis, 0, rest);
    target.Slice(axis, shift, rest);
  }
  StridedCopy(from, source, to, target);
}

// The shifts of an axis that is listed several times add up.
class RollOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand amounts = context->input(1);
    const IndexOperand axes = context->input(2);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      RollShape(input.shape(), amounts.shape(), axes.shape()));
    Dims shifts(input.dims(), 0);
    for (int64_t i = 0; i < axes.count(); ++i) {
      OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(axes[i], input.dims()));
      if (input.NumElements() == 0) continue;
      const int64_t size = input.dim_size(axis);
      shifts[axis] = (shifts[axis] + amounts[i] % size + size) % size;
    }
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    const StridedView whole(input.shape());
    CopyRolled(input, whole, output, whole, shifts, 0);
  }
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Transpose").Device(DEVICE_CPU), TransposeOp);
REGISTER_KERNEL_BUILDER(Name("ConjugateTranspose").Device(DEVICE_CPU), TransposeOp);
REGISTER_KERNEL_BUILDER(Name("Roll").Device(DEVICE_CPU), RollOp);
REGISTER_KERNEL_BUILDER(Name("Reverse").Device(DEVICE_CPU), ReverseOp);
REGISTER_KERNEL_BUILDER(Name("ReverseV2").Device(DEVICE_CPU), ReverseV2Op);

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

REGISTER_KERNEL_BUILDER(Name("ReverseSequence").Device(DEVICE_CPU), ReverseSequenceOp);
REGISTER_KERNEL_BUILDER(Name("InvertPermutation").Device(DEVICE_CPU), InvertPermutationOp);

}  // namespace graphrun
