#include "runtime/registry/op_kernel.h"
#include "runtime/registry/resource_mgr.h"

namespace graphrun {
namespace {

struct RefVariable {
  RefVariable(const std::string& name, DataType dtype, const PartialTensorShape& shape)
      : dtype(dtype), cell(name, shape) {}

  const DataType dtype;
  RefCell cell;
};

class VariableOp final : public OpKernel {
 public:
  explicit VariableOp(OpKernelConstruction* context) : OpKernel(context) {
    const AttrMap& attrs = context->attrs();
    const std::string& shared_name = attrs.at("shared_name").s();
    const std::string& key = shared_name.empty() ? name() : shared_name;
    const DataType dtype = attrs.at("dtype").type();
    PartialTensorShape shape = attrs.at("shape").shape();
    if (type_string() == "Variable" && shape.dims() == 0) shape = PartialTensorShape();
    variable_ = context->resource_manager()->LookupOrCreate<RefVariable>(attrs.at("container").s(),
                                                                         key, key, dtype, shape);
    OP_REQUIRES(context, variable_->dtype == dtype,
                errors::InvalidArgument("variable '", key, "' is shared with a node of dtype ",
                                        variable_->dtype, ", not ", dtype));
  }

  void Compute(OpKernelContext* context) override { context->set_output_ref(0, &variable_->cell); }

 private:
  std::shared_ptr<RefVariable> variable_;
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
