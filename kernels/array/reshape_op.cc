// Kernels that read a tensor's shape, or change nothing else. None touches its elements.
#include <limits>

#include "ops/array/reshape_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

Status SetOutputToSizes(OpKernelContext* context, int index, const TensorShape& shape,
                        DimsView sizes) {
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(index, shape, &output));
  if (output->dtype() == DT_INT64) {
    std::copy(sizes.begin(), sizes.end(), output->data<int64>());
    return OkStatus();
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > std::numeric_limits<int32>::max()) {
      return errors::InvalidArgument("a size of ", sizes[i],
                                     " does not fit in int32; set out_type to int64");
    }
    output->data<int32>()[i] = static_cast<int32>(sizes[i]);
  }
  return OkStatus();
}

// Shape and ShapeN.
class ShapeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    for (int i = 0; i < context->num_inputs(); ++i) {
      const TensorShape& shape = context->input(i).shape();
      OP_REQUIRES_OK(context, SetOutputToSizes(context, i, {shape.dims()}, shape.dim_sizes()));
    }
  }
};

class SizeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, SetOutputToSizes(context, 0, {}, {context->input(0).NumElements()}));
  }
};

class RankOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, SetOutputToSizes(context, 0, {}, {context->input(0).dims()}));
  }
};

Status ForwardWithShape(OpKernelContext* context, const StatusOr<SymbolicShape>& result) {
  if (!result.ok()) return result.status();
  TensorShape shape = result->ToTensorShape();
  TF_RETURN_IF_ERROR(shape.Validate());
  context->set_output(0, context->input(0).Reshaped(std::move(shape)));
  return OkStatus();
}

class ReshapeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const TensorShape& shape = context->input(0).shape();
    OP_REQUIRES_OK(context, ForwardWithShape(context, ReshapeShape(shape, context->input(1))));
  }
};

class ExpandDimsOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const TensorShape& shape = context->input(0).shape();
    OP_REQUIRES_OK(context, ForwardWithShape(context, ExpandDimsShape(shape, context->input(1))));
  }
};

class SqueezeOp final : public OpKernel {
 public:
  explicit SqueezeOp(OpKernelConstruction* context)
      : OpKernel(context), axes_(node().attrs.at("squeeze_dims").ints()) {}

  void Compute(OpKernelContext* context) override {
    const TensorShape& shape = context->input(0).shape();
    OP_REQUIRES_OK(context, ForwardWithShape(context, SqueezeShape(shape, axes_)));
  }

 private:
  const DimsView axes_;
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Shape").Device(DEVICE_CPU), ShapeOp);
REGISTER_KERNEL_BUILDER(Name("ShapeN").Device(DEVICE_CPU), ShapeOp);
REGISTER_KERNEL_BUILDER(Name("Size").Device(DEVICE_CPU), SizeOp);
REGISTER_KERNEL_BUILDER(Name("Rank").Device(DEVICE_CPU), RankOp);
REGISTER_KERNEL_BUILDER(Name("Reshape").Device(DEVICE_CPU), ReshapeOp);
REGISTER_KERNEL_BUILDER(Name("ExpandDims").Device(DEVICE_CPU), ExpandDimsOp);
REGISTER_KERNEL_BUILDER(Name("Squeeze").Device(DEVICE_CPU), SqueezeOp);

}  // namespace graphrun
