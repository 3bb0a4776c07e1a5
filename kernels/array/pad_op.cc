// Kernels that make a larger tensor by padding or repeating a smaller one.
#include "kernels/cpu/pad.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/outputs.h"
#include "kernels/type_dispatch.h"
#include "ops/array/pad_shapes.h"
#include "runtime/core/float16.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

// Pad and PadV2.
class PadOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand paddings = context->input(1);
    const Tensor* value = context->num_inputs() > 2 ? &context->input(2) : nullptr;
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      PadV2Shape(input.shape(), paddings, value ? value->shape() : TensorShape()));
    if (shape.sizes() == input.shape().dim_sizes()) return context->set_output(0, input);

    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    Dims before(input.dims());
    for (int axis = 0; axis < input.dims(); ++axis) before[axis] = paddings[2 * axis];
    PadTensor(input, before, value ? value->data() : nullptr, output);
  }
};

class MirrorPadOp final : public OpKernel {
 public:
  explicit MirrorPadOp(OpKernelConstruction* context)
      : OpKernel(context), gap_(MirrorPadGap(context->attrs())) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand paddings = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      MirrorPadShape(input.shape(), paddings, gap_));
    if (shape.sizes() == input.shape().dim_sizes()) return context->set_output(0, input);

    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    // The part of the output that is inside the input on the first `axes` axes.
    const auto inside = [&](int axes) {
      StridedView view(output->shape());
      for (int axis = 0; axis < axes; ++axis) {
        view.Slice(axis, paddings[2 * axis], input.dim_size(axis));
      }
      return view;
    };
    CopyToView(input, output, inside(input.dims()));

    // Each axis mirrors what the axes after it have completed, which fills the corners.
    for (int axis = input.dims() - 1; axis >= 0; --axis) {
      const int64_t start = paddings[2 * axis];
      const int64_t end = start + input.dim_size(axis);
      const int64_t after = paddings[2 * axis + 1];
      StridedCopy(*output, inside(axis).Slice(axis, start + gap_, start).Reverse(axis), output,
                  inside(axis).Slice(axis, 0, start));
      StridedCopy(*output, inside(axis).Slice(axis, end - gap_ - 1, after, -1), output,
                  inside(axis).Slice(axis, end, after));
    }
  }

 private:
  const int gap_;
};

class TileOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand multiples = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context, TileShape(input.shape(), multiples));
    StridedView view(input.shape());
    for (int axis = input.dims() - 1; axis >= 0; --axis) view.Repeat(axis, multiples[axis]);
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

class BroadcastToOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      BroadcastToShape(input.shape(), context->input(1)));
    const StridedView view = StridedView(input.shape()).BroadcastTo(shape.sizes());
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

class FillOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& value = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      FillShape(context->input(0), value.shape()));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    CopyFromView(value, StridedView(TensorShape()).BroadcastTo(shape.sizes()), output);
  }
};

class ZerosLikeOp final : public OpKernel {
 public:
  explicit ZerosLikeOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES(context, output_type(0) != DT_RESOURCE,
                errors::Unimplemented("there is no zero of type ", output_type(0)));
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, NewFilledOutput(context, 0, context->input(0).shape()).status());
  }
};

class OnesLikeOp final : public OpKernel {
 public:
  explicit OnesLikeOp(OpKernelConstruction* context) : OpKernel(context), one_(output_type(0), {}) {
    if (IsFloat16Type(one_.dtype())) {
      const float one = 1;
      NarrowFromFloat(one_.dtype(), &one, one_.data(), 1);
    } else {
      DispatchType<JoinTypes<ArithmeticTypes, TypeList<bool>>>(
          one_.dtype(), [this]<typename T>() { *one_.data<T>() = T(1); });
    }
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context,
                   NewFilledOutput(context, 0, context->input(0).shape(), one_.data()).status());
  }

 private:
  Tensor one_;
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Pad").Device(DEVICE_CPU), PadOp);
REGISTER_KERNEL_BUILDER(Name("PadV2").Device(DEVICE_CPU), PadOp);
REGISTER_KERNEL_BUILDER(Name("MirrorPad").Device(DEVICE_CPU), MirrorPadOp);
REGISTER_KERNEL_BUILDER(Name("Tile").Device(DEVICE_CPU), TileOp);
REGISTER_KERNEL_BUILDER(Name("BroadcastTo").Device(DEVICE_CPU), BroadcastToOp);
REGISTER_KERNEL_BUILDER(Name("Fill").Device(DEVICE_CPU), FillOp);
REGISTER_KERNEL_BUILDER(Name("ZerosLike").Device(DEVICE_CPU), ZerosLikeOp);
REGISTER_KERNEL_BUILDER(Name("OnesLike").Device(DEVICE_CPU), OnesLikeOp);

}  // namespace graphrun
