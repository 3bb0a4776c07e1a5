#include "kernels/scalars.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

// The output that it leaves unset is dead.
class SwitchOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& predicate = context->input(1);
    OP_REQUIRES(
        context, TensorShapeUtils::IsScalar(predicate.shape()),
        errors::InvalidArgument("the predicate must be a scalar, found shape ", predicate.shape()));
    context->forward_ref_input_to_ref_output(0, *predicate.data<bool>() ? 1 : 0);
  }
};

class SwitchNOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& selector = context->input(1);
    OP_REQUIRES(
        context, TensorShapeUtils::IsScalar(selector.shape()),
        errors::InvalidArgument("the index must be a scalar, found shape ", selector.shape()));
    const int index = *selector.data<int32>();
    const bool is_in_range = index >= 0 && index < num_outputs();
    context->forward_ref_input_to_ref_output(0, is_in_range ? index : num_outputs() - 1);
  }
};

// Takes its first live input. The executor skips it when there is none.
class MergeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    int index = 0;
    while (!context->has_input(index)) ++index;
    context->forward_ref_input_to_ref_output(index, 0);
    Tensor* value_index = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(1, {}, &value_index));
    *value_index->data<int32>() = index;
  }
};

class RefSelectOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const int32 index, context, ScalarInput<int32>(context, 0, "the index"));
    OP_REQUIRES_OK(context, CheckIndexRange("the index", {index}, num_inputs() - 1));
    context->forward_ref_input_to_ref_output(1 + index, 0);
  }
};

REGISTER_KERNEL_BUILDER(Name("RefSelect").Device(DEVICE_CPU), RefSelectOp);
REGISTER_KERNEL_BUILDER(Name("Switch").Device(DEVICE_CPU), SwitchOp);
REGISTER_KERNEL_BUILDER(Name("RefSwitch").Device(DEVICE_CPU), SwitchOp);
REGISTER_KERNEL_BUILDER(Name("_SwitchN").Device(DEVICE_CPU), SwitchNOp);
REGISTER_KERNEL_BUILDER(Name("Merge").Device(DEVICE_CPU), MergeOp);
REGISTER_KERNEL_BUILDER(Name("RefMerge").Device(DEVICE_CPU), MergeOp);

}  // namespace
}  // namespace graphrun
