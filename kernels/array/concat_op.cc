// Kernels that join tensors along an axis, or cut one apart.
#include "kernels/cpu/strided_copy.h"
#include "kernels/outputs.h"
#include "ops/array/concat_shapes.h"
#include "ops/axis.h"
#include "ops/shape_algebra.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

class PackOp final : public OpKernel {
 public:
  explicit PackOp(OpKernelConstruction* context)
      : OpKernel(context), axis_(context->attrs().at("axis").i()) {}

  void Compute(OpKernelContext* context) override {
    const int count = context->num_inputs();
    const auto shape_at = [context](int i) -> SymbolicShape { return context->input(i).shape(); };
    OP_REQUIRES_VALUE(const SymbolicShape shape, context, PackShape(count, shape_at, axis_));
    OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(axis_, shape.rank()));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    for (int i = 0; i < count; ++i) {
      CopyToView(context->input(i), output, StridedView(output->shape()).Slice(axis, i, 1));
    }
  }

 private:
  const int64_t axis_;
};

class UnpackOp final : public OpKernel {
 public:
  explicit UnpackOp(OpKernelConstruction* context)
      : OpKernel(context), axis_(context->attrs().at("axis").i()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const int count = context->num_outputs();
    OP_REQUIRES_VALUE(const SymbolicShape part, context, UnpackShape(input.shape(), count, axis_));
    OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(axis_, input.dims()));
    for (int i = 0; i < count; ++i) {
      const StridedView view = StridedView(input.shape()).Slice(axis, i, 1);
      OP_REQUIRES_OK(context, SetOutputToView(context, i, part, input, view));
    }
  }

 private:
  const int64_t axis_;
};

// Concat has its axis before the values, and ConcatV2 after them.
class ConcatOp final : public OpKernel {
 public:
  explicit ConcatOp(OpKernelConstruction* context)
      : OpKernel(context), first_value_(type_string() == "Concat" ? 1 : 0) {}

  void Compute(OpKernelContext* context) override {
    const int count = context->num_inputs() - 1;
    const OpInputList values(context, {first_value_, first_value_ + count});
    const IndexOperand given_axis = context->input(first_value_ == 0 ? count : 0);
    const auto shape_at = [&values](int i) -> SymbolicShape { return values[i].shape(); };
    OP_REQUIRES_VALUE(const SymbolicShape shape, context, ConcatShape(count, shape_at, given_axis));
    OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(given_axis[0], shape.rank()));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    int64_t start = 0;
    for (const Tensor& value : values) {
      const int64_t size = value.dim_size(axis);
      CopyToView(value, output, StridedView(output->shape()).Slice(axis, start, size));
      start += size;
    }
  }

 private:
  const int first_value_;
};

class SplitOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const IndexOperand given_axis = context->input(0);
    const Tensor& input = context->input(1);
    const int count = context->num_outputs();
    OP_REQUIRES_VALUE(const SymbolicShape part, context,
                      SplitShape(input.shape(), count, given_axis));
    OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(given_axis[0], input.dims()));
    for (int i = 0; i < count; ++i) {
      const StridedView view = StridedView(input.shape()).Slice(axis, i * part[axis], part[axis]);
      OP_REQUIRES_OK(context, SetOutputToView(context, i, part, input, view));
    }
  }
};

class SplitVOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand given_axis = context->input(2);
    int64_t start = 0;
    const auto emit = [&](int index, const SymbolicShape& part) -> Status {
      TF_ASSIGN_OR_RETURN(const int axis, CanonicalAxis(given_axis[0], input.dims()));
      const StridedView view = StridedView(input.shape()).Slice(axis, start, part[axis]);
      start += part[axis];
      return SetOutputToView(context, index, part, input, view);
    };
    OP_REQUIRES_OK(context, ForEachSplitVShape(input.shape(), context->num_outputs(),
                                               context->input(1), given_axis, emit));
  }
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Pack").Device(DEVICE_CPU), PackOp);
REGISTER_KERNEL_BUILDER(Name("Unpack").Device(DEVICE_CPU), UnpackOp);
REGISTER_KERNEL_BUILDER(Name("Concat").Device(DEVICE_CPU), ConcatOp);
REGISTER_KERNEL_BUILDER(Name("ConcatV2").Device(DEVICE_CPU), ConcatOp);
REGISTER_KERNEL_BUILDER(Name("Split").Device(DEVICE_CPU), SplitOp);
REGISTER_KERNEL_BUILDER(Name("SplitV").Device(DEVICE_CPU), SplitVOp);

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

REGISTER_KERNEL_BUILDER(Name("ConcatOffset").Device(DEVICE_CPU), ConcatOffsetOp);

}  // namespace graphrun
