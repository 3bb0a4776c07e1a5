// The kernels that only ref variables have.
#include "kernels/cpu/strided_copy.h"
#include "runtime/core/memory_space.h"
#include "runtime/core/reread.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/step_context.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

class VariableOp final : public OpKernel {
 public:
  explicit VariableOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_VALUE(variable_, context, VariableOf(node(), EnvironmentOf(context).resources));
  }

  void Compute(OpKernelContext* context) override {
    StepOf(context).set_output_ref(0, &variable_->cell);
  }

 private:
  std::shared_ptr<Variable> variable_;
};

class AssignOp final : public OpKernel {
 public:
  explicit AssignOp(OpKernelConstruction* context)
      : OpKernel(context), validate_shape_(context->attrs().at("validate_shape").b()) {}

  void Compute(OpKernelContext* context) override {
    Tensor value = context->input(1);
    if (HoldsTensors(value.dtype())) {
      OP_REQUIRES_VALUE(value, context, Kept(value));
    }
    RefCell& cell = *StepOf(context).input_ref(0);
    context->forward_ref_input_to_ref_output(0, 0);

    const std::lock_guard lock(cell.mutex);
    const PartialTensorShape shape = cell.has_value() ? cell.shape() : cell.initial_shape;
    OP_REQUIRES(context, !validate_shape_ || shape.IsCompatibleWith(value.shape()),
                errors::InvalidArgument("variable '", cell.name, "' has shape ", shape,
                                        ", but the value has ", value.shape()));
    // Readers share the elements, and see the new ones. One that cannot be read has no readers.
    Tensor target;
    if (const StatusOr<Tensor*> current = cell.Value(); current.ok()) target = **current;
    if (!target.IsInitialized() || !target.IsSameSize(value) || target.gpu() != value.gpu()) {
      // A copy, since later assignments write to it.
      OP_REQUIRES_VALUE(target, context, value.DeepCopy());
    } else if (!target.SharesBufferWith(value)) {
      OP_REQUIRES_OK(context, CopyContents(value, &target));
    }
    cell.Assign(std::move(target), RereaderOf(value));
  }

 private:
  bool validate_shape_;
};

class IsVariableInitializedOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    RefCell& cell = *StepOf(context).input_ref(0);
    const std::lock_guard lock(cell.mutex);
    context->set_output(0, Tensor::Scalar(cell.has_value()));
  }
};

// A variable that starts as zeros, and ends with the run at the latest.
class TemporaryVariableOp final : public OpKernel {
 public:
  explicit TemporaryVariableOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("shape", &shape_));
  }

  void Compute(OpKernelContext* context) override {
    const std::string& var_name = node().attrs.at("var_name").s();
    const std::string& key = var_name.empty() ? name() : var_name;
    const DataType dtype = BaseType(output_type(0));
    RefCell& cell =
        *StepOf(context).run()->resources.LookupOrCreate<RefCell>(name(), key, key, shape_);
    Tensor zeros;
    OP_REQUIRES_OK(context, StepOf(context).buffer_pool()->Allocate(dtype, shape_, &zeros));
    FillView(nullptr, &zeros, StridedView(shape_));
    cell.Assign(std::move(zeros));
    StepOf(context).set_output_ref(0, &cell);
  }

 private:
  TensorShape shape_;
};

class DestroyTemporaryVariableOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const std::string& var_name = node().attrs.at("var_name").s();
    RefCell& cell = *StepOf(context).input_ref(0);
    OP_REQUIRES(context, cell.name == var_name,
                errors::NotFound("its input is the variable '", cell.name,
                                 "', not the temporary variable '", var_name, "'"));
    const std::lock_guard lock(cell.mutex);
    context->set_output(0, cell.Assign(Tensor()));
  }
};

REGISTER_KERNEL_BUILDER(Name("Variable").Device(DEVICE_CPU), VariableOp);
REGISTER_KERNEL_BUILDER(Name("VariableV2").Device(DEVICE_CPU), VariableOp);
REGISTER_KERNEL_BUILDER(Name("Assign").Device(DEVICE_CPU), AssignOp);
REGISTER_KERNEL_BUILDER(Name("IsVariableInitialized").Device(DEVICE_CPU), IsVariableInitializedOp);
REGISTER_KERNEL_BUILDER(Name("TemporaryVariable").Device(DEVICE_CPU), TemporaryVariableOp);
REGISTER_KERNEL_BUILDER(Name("DestroyTemporaryVariable").Device(DEVICE_CPU),
                        DestroyTemporaryVariableOp);

}  // namespace
}  // namespace graphrun
