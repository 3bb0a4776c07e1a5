// The kernels that only resource variables have.
#include "kernels/cpu/gather.h"
#include "kernels/outputs.h"
#include "kernels/state/table.h"
#include "kernels/state/variable_access.h"
#include "ops/array/slice_shapes.h"
#include "runtime/core/opaque_types.h"
#include "runtime/core/reread.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/resource_mgr.h"
#include "runtime/registry/step_context.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

class VarHandleOp final : public OpKernel {
 public:
  explicit VarHandleOp(OpKernelConstruction* context) : OpKernel(context) {
    if (IsAnonymousVariable(node())) return;
    OP_REQUIRES_VALUE(std::shared_ptr<Variable> variable, context,
                      VariableOf(node(), EnvironmentOf(context).resources));
    handle_ =
        MakeHandle(std::move(variable), node().attrs.at("container").s(), VariableName(node()));
  }

  void Compute(OpKernelContext* context) override {
    if (handle_.IsInitialized()) return context->set_output(0, handle_);
    const AttrMap& attrs = node().attrs;
    auto variable =
        std::make_shared<Variable>(name(), attrs.at("dtype").type(), attrs.at("shape").shape());
    context->set_output(0, MakeHandle(std::move(variable), "", name()));
  }

 private:
  Tensor handle_;  // None for an anonymous variable.
};

class ReadVariableOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(Tensor value, context, VariableValue(context, 0, output_type(0)));
    context->set_output(0, std::move(value));
  }
};

// `cell` is locked.
Status CheckAssignedShape(const RefCell& cell, const TensorShape& shape, bool validates) {
  if (!validates || !cell.has_value() || cell.shape() == shape) return OkStatus();
  return errors::InvalidArgument("variable '", cell.name, "' has shape ", cell.shape(),
                                 ", but the value has ", shape);
}

class AssignVariableOp final : public OpKernel {
 public:
  explicit AssignVariableOp(OpKernelConstruction* context)
      : OpKernel(context), validate_shape_(context->attrs().at("validate_shape").b()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& value = context->input(1);
    OP_REQUIRES_VALUE(RefCell * cell, context, VariableCell(context, 0, value.dtype()));
    OP_REQUIRES_OK(context, CheckVariableMayHold(*context, 0, value));
    OP_REQUIRES_VALUE(Tensor kept, context, Kept(value));
    const std::lock_guard lock(cell->mutex);
    OP_REQUIRES_OK(context, CheckAssignedShape(*cell, value.shape(), validate_shape_));
    Tensor old = cell->Assign(std::move(kept), RereaderOf(value));
    StepOf(context).buffer_pool()->Recycle(&old);
  }

 private:
  bool validate_shape_;
};

class AssignLaterOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Constant& value = *context->input(1).data<Variant>()->get<Constant>();
    OP_REQUIRES_VALUE(RefCell * cell, context, VariableCell(context, 0, value.dtype()));
    const std::lock_guard lock(cell->mutex);
    OP_REQUIRES_OK(context,
                   CheckAssignedShape(*cell, value.shape(), node().attrs.at("validate_shape").b()));
    cell->AssignLater(value);
  }
};

bool HasValue(Variable* variable) {
  const std::lock_guard lock(variable->cell.mutex);
  return variable->cell.has_value();
}

class VarIsInitializedOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const StatusOr<Variable*> variable = ResourceOf<Variable>(context->input(0));
    context->set_output(0, Tensor::Scalar(variable.ok() && HasValue(*variable)));
  }
};

class VariableShapeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(Variable * variable, context, ResourceOf<Variable>(context->input(0)));
    RefCell& cell = variable->cell;
    const std::lock_guard lock(cell.mutex);
    OP_REQUIRES(context, cell.has_value(), UninitializedError(cell));
    OP_REQUIRES_OK(context, SetIndexOutput(context, 0, cell.shape().dim_sizes()));
  }
};

// A variable or a table loses its contents, and a plugin's resource is deleted. Any other lasts as
// long as its session or its handles.
class DestroyResourceOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    if (const StatusOr<Table*> table = ResourceOf<Table>(context->input(0)); table.ok()) {
      return (*table)->Clear();
    }
    const StatusOr<Variable*> variable = ResourceOf<Variable>(context->input(0));
    if (!variable.ok()) return DeleteResourceOfPlugin(context);
    RefCell& cell = (*variable)->cell;
    const std::lock_guard lock(cell.mutex);
    OP_REQUIRES(context, cell.has_value() || node().attrs.at("ignore_lookup_error").b(),
                errors::NotFound("variable '", cell.name, "' has no value to destroy"));
    cell.Assign(Tensor());
  }

 private:
  void DeleteResourceOfPlugin(OpKernelContext* context) const {
    for (const ResourceHandle& handle : context->input(0).values<ResourceHandle>()) {
      const Status status = context->resource_manager()->Delete(handle);
      OP_REQUIRES(context,
                  !errors::IsNotFound(status) || node().attrs.at("ignore_lookup_error").b(),
                  status);
    }
  }
};

// Reading never copies, so there is nothing to turn off.
class DisableCopyOnReadOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, ResourceOf<Variable>(context->input(0)).status());
  }
};

class ResourceGatherOp final : public OpKernel {
 public:
  explicit ResourceGatherOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("batch_dims", &batch_dims_));
    OP_REQUIRES(context, batch_dims_ >= 0,
                errors::InvalidArgument("batch_dims is negative: ", batch_dims_));
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const Tensor params, context, VariableValue(context, 0, output_type(0)));
    const Tensor& indices = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      GatherShape(params.shape(), indices.shape(), batch_dims_, batch_dims_));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    OP_REQUIRES_OK(context,
                   GatherSlices(context, params, indices, batch_dims_, batch_dims_, output));
  }

 private:
  int32 batch_dims_ = 0;
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("VarHandleOp").Device(DEVICE_CPU), VarHandleOp);
REGISTER_KERNEL_BUILDER(Name("ReadVariableOp").Device(DEVICE_CPU), ReadVariableOp);
REGISTER_KERNEL_BUILDER(Name("_AssignLater").Device(DEVICE_CPU), AssignLaterOp);
REGISTER_KERNEL_BUILDER(Name("AssignVariableOp").Device(DEVICE_CPU), AssignVariableOp);
REGISTER_KERNEL_BUILDER(Name("VarIsInitializedOp").Device(DEVICE_CPU), VarIsInitializedOp);
REGISTER_KERNEL_BUILDER(Name("VariableShape").Device(DEVICE_CPU), VariableShapeOp);
REGISTER_KERNEL_BUILDER(Name("DestroyResourceOp").Device(DEVICE_CPU), DestroyResourceOp);
REGISTER_KERNEL_BUILDER(Name("DisableCopyOnRead").Device(DEVICE_CPU), DisableCopyOnReadOp);
REGISTER_KERNEL_BUILDER(Name("ResourceGather").Device(DEVICE_CPU), ResourceGatherOp);

}  // namespace graphrun
