// Slice and StridedSlice.
#include "kernels/cpu/strided_copy.h"
#include "ops/array/slice_shapes.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

class SliceOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const IndexOperand begin = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      SliceShape(input.shape(), begin, context->input(2)));
    StridedView view(input.shape());
    for (int axis = 0; axis < input.dims(); ++axis) view.Slice(axis, begin[axis], shape[axis]);
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, shape, input, view));
  }
};

class StridedSliceOp final : public OpKernel {
 public:
  explicit StridedSliceOp(OpKernelConstruction* context)
      : OpKernel(context), masks_(context->attrs()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const StridedSliceGeometry geometry, context,
                      ResolveStridedSlice(input.shape(), context->input(1), context->input(2),
                                          context->input(3), masks_));
    StridedView view(input.shape());
    for (int axis = 0; axis < input.dims(); ++axis) {
      const SliceRange& range = geometry.ranges[axis];
      view.Slice(axis, range.start, range.count, range.step);
    }
    OP_REQUIRES_OK(context, SetOutputToView(context, 0, geometry.output, input, view));
  }

 private:
  const StridedSliceMasks masks_;
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("Slice").Device(DEVICE_CPU), SliceOp);
REGISTER_KERNEL_BUILDER(Name("StridedSlice").Device(DEVICE_CPU), StridedSliceOp);

}  // namespace graphrun
