// Kernels that move blocks of an image into its batch or depth, and back. Each pair shares one view
// of the image, which one reads and the other writes.
#include <optional>

#include "kernels/cpu/pad.h"
#include "kernels/cpu/strided_copy.h"
#include "ops/array/block_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

// Visits an image [N, H * bh, W * bw, ...] as [bh, bw, N, H, W, ...], for any number of axes.
StridedView BatchOrder(const TensorShape& image, const IndexOperand& block_shape) {
  StridedView view(image);
  for (int i = 0; i < block_shape.count(); ++i) {
    view.Split(2 * i + 1, block_shape[i]).Move(2 * i + 2, i);
  }
  return view;
}

// Visits an image [N, H * b, W * b, C] as [N, H, W, b, b, C], or one [N, C, H * b, W * b, ...] as
// [N, b, b, C, H, W, ...].
StridedView DepthOrder(const TensorShape& image, const DepthBlocks& blocks) {
  const int height = blocks.height_axis;
  StridedView view(image);
  view.Split(height + 1, blocks.block_size).Split(height, blocks.block_size);
  if (blocks.depth_axis > height) return view.Move(height + 1, height + 2);
  return view.Move(height + 1, blocks.depth_axis).Move(height + 3, blocks.depth_axis + 1);
}

// What the ND ops share with the older ones, whose block shape is an attr.
class BatchBlocksOp : public OpKernel {
 public:
  explicit BatchBlocksOp(OpKernelConstruction* context) : OpKernel(context) {
    if (num_inputs() == 2) square_ = SquareBlockShape(context->attrs());
  }

  void Compute(OpKernelContext* context) final {
    const Tensor& input = context->input(0);
    if (square_) {
      OP_REQUIRES_OK(context, SymbolicShape(input.shape()).WithRank("input", 4).status());
    }
    OP_REQUIRES_OK(context, Rearrange(context, input, square_ ? *square_ : context->input(1),
                                      context->input(num_inputs() - 1)));
  }

 private:
  // `margins` are the paddings or the crops.
  virtual Status Rearrange(OpKernelContext* context, const Tensor& input,
                           const IndexOperand& block_shape, const IndexOperand& margins) const = 0;

  std::optional<IndexOperand> square_;
};

// The shape of an image with the margins around it.
TensorShape WithMargins(TensorShape image, const IndexOperand& margins) {
  for (int i = 0; i < margins.shape()[0]; ++i) {
    image.set_dim(i + 1, image.dim_size(i + 1) + margins[2 * i] + margins[2 * i + 1]);
  }
  return image;
}

class SpaceToBatchOp final : public BatchBlocksOp {
 public:
  using BatchBlocksOp::BatchBlocksOp;

 private:
  Status Rearrange(OpKernelContext* context, const Tensor& input, const IndexOperand& block_shape,
                   const IndexOperand& paddings) const override {
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                        SpaceToBatchShape(input.shape(), block_shape, paddings));
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, shape.ToTensorShape(), &output));
    if (output->NumElements() == 0) return OkStatus();

    Tensor padded = input;
    if (output->NumElements() != input.NumElements()) {
      TF_RETURN_IF_ERROR(
          context->allocate_temp(input.dtype(), WithMargins(input.shape(), paddings), &padded));
      Dims before(input.dims());
      for (int i = 0; i < block_shape.count(); ++i) before[i + 1] = paddings[2 * i];
      PadTensor(input, before, nullptr, &padded);
    }
    CopyFromView(padded, BatchOrder(padded.shape(), block_shape), output);
    return OkStatus();
  }
};

class BatchToSpaceOp final : public BatchBlocksOp {
 public:
  using BatchBlocksOp::BatchBlocksOp;

 private:
  Status Rearrange(OpKernelContext* context, const Tensor& input, const IndexOperand& block_shape,
                   const IndexOperand& crops) const override {
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                        BatchToSpaceShape(input.shape(), block_shape, crops));
    if (Tensor* output = nullptr; shape.ToTensorShape().num_elements() <= 0) {
      return context->allocate_output(0, shape.ToTensorShape(), &output);
    }
    Tensor uncropped;
    TF_RETURN_IF_ERROR(context->allocate_temp(
        input.dtype(), WithMargins(shape.ToTensorShape(), crops), &uncropped));
    CopyToView(input, &uncropped, BatchOrder(uncropped.shape(), block_shape));
    StridedView kept(uncropped.shape());
    for (int i = 0; i < block_shape.count(); ++i) kept.Slice(i + 1, crops[2 * i], shape[i + 1]);
    return SetOutputToView(context, 0, shape, uncropped, kept);
  }
};

class SpaceToDepthOp final : public OpKernel {
 public:
  explicit SpaceToDepthOp(OpKernelConstruction* context)
      : OpKernel(context), blocks_(context->attrs()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      SpaceToDepthShape(input.shape(), blocks_));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    if (input.NumElements() > 0) CopyFromView(input, DepthOrder(input.shape(), blocks_), output);
  }

 private:
  const DepthBlocks blocks_;
};

class DepthToSpaceOp final : public OpKernel {
 public:
  explicit DepthToSpaceOp(OpKernelConstruction* context)
      : OpKernel(context), blocks_(context->attrs()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      DepthToSpaceShape(input.shape(), blocks_));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    if (input.NumElements() > 0) CopyToView(input, output, DepthOrder(output->shape(), blocks_));
  }

 private:
  const DepthBlocks blocks_;
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("SpaceToBatch").Device(DEVICE_CPU), SpaceToBatchOp);
REGISTER_KERNEL_BUILDER(Name("SpaceToBatchND").Device(DEVICE_CPU), SpaceToBatchOp);
REGISTER_KERNEL_BUILDER(Name("BatchToSpace").Device(DEVICE_CPU), BatchToSpaceOp);
REGISTER_KERNEL_BUILDER(Name("BatchToSpaceND").Device(DEVICE_CPU), BatchToSpaceOp);
REGISTER_KERNEL_BUILDER(Name("SpaceToDepth").Device(DEVICE_CPU), SpaceToDepthOp);
REGISTER_KERNEL_BUILDER(Name("DepthToSpace").Device(DEVICE_CPU), DepthToSpaceOp);

}  // namespace graphrun
