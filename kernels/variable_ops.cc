#include "runtime/registry/op_kernel.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

class VariableOp final : public OpKernel {
 public:
  explicit VariableOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_VALUE(variable_, context, VariableOf(node(), context->resource_manager()));
  }

  void Compute(OpKernelContext* context) override { context->set_output_ref(0, &variable_->cell); }

 private:
  std::shared_ptr<Variable> variable_;
};

class AssignOp final : public OpKernel {
 public:
  explicit AssignOp(OpKernelConstruction* context)
      : OpKernel(context), validate_shape_(context->attrs().at("validate_shape").b()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& value = context->input(1);
    RefCell& cell = *context->input_ref(0);
    context->forward_ref_input_to_ref_output(0, 0);

    const std::lock_guard lock(cell.mutex);
    Tensor& current = cell.tensor;
    const PartialTensorShape shape = current.IsInitialized() ? current.shape() : cell.initial_shape;
    OP_REQUIRES(context, !validate_shape_ || shape.IsCompatibleWith(value.shape()),
                errors::InvalidArgument("variable '", cell.name, "' has shape ", shape,
                                        ", but the value has ", value.shape()));
    if (!current.IsInitialized() || current.shape() != value.shape()) {
      // A copy, since later assignments write to it.
      OP_REQUIRES_VALUE(current, context, value.DeepCopy());
    } else if (!current.SharesBufferWith(value)) {
      CopyElements(value.dtype(), value.data(), current.data(), value.NumElements());
    }
  }

 private:
  bool validate_shape_;
};

REGISTER_KERNEL_BUILDER(Name("Variable").Device(DEVICE_CPU), VariableOp);
REGISTER_KERNEL_BUILDER(Name("VariableV2").Device(DEVICE_CPU), VariableOp);
REGISTER_KERNEL_BUILDER(Name("Assign").Device(DEVICE_CPU), AssignOp);

}  // namespace
}  // namespace graphrun
