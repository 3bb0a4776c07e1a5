// Kernels that add to a whole variable, of either kind.
#include "kernels/cpu/updater.h"
#include "kernels/state/variable_access.h"
#include "kernels/type_dispatch.h"

namespace graphrun {
namespace {

template <Update kUpdate>
class UpdateVariableOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& value = context->input(1);
    OP_REQUIRES_VALUE(const Updater updater, context, Updater::Make(kUpdate, value.dtype()));
    OP_REQUIRES_VALUE(const auto variables, context,
                      WritableVariables::Lock(context, 1, value.dtype()));
    OP_REQUIRES_OK(context, variables.CheckSameShape(0, value));
    OP_REQUIRES_OK(context, updater.Apply(value, &variables[0]));
  }
};

class CountUpToOp final : public OpKernel {
 public:
  explicit CountUpToOp(OpKernelConstruction* context)
      : OpKernel(context), limit_(context->attrs().at("limit").i()) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const auto variables, context,
                      WritableVariables::Lock(context, 1, output_type(0)));
    Tensor& counter = variables[0];
    OP_REQUIRES(context, counter.dims() == 0,
                errors::InvalidArgument("the counter must be a scalar, found ", counter));
    DispatchType<TypeList<int32, int64>>(counter.dtype(), [&]<typename T>() {
      T& count = *counter.data<T>();
      OP_REQUIRES(context, count < limit_ && count < std::numeric_limits<T>::max(),
                  errors::OutOfRange("the counter has reached its limit of ", limit_));
      context->set_output(0, Tensor::Scalar<T>(count++));
    });
  }

 private:
  int64_t limit_;
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("AssignAdd").Device(DEVICE_CPU), UpdateVariableOp<Update::kAdd>);
REGISTER_KERNEL_BUILDER(Name("AssignSub").Device(DEVICE_CPU), UpdateVariableOp<Update::kSub>);
REGISTER_KERNEL_BUILDER(Name("AssignAddVariableOp").Device(DEVICE_CPU),
                        UpdateVariableOp<Update::kAdd>);
REGISTER_KERNEL_BUILDER(Name("AssignSubVariableOp").Device(DEVICE_CPU),
                        UpdateVariableOp<Update::kSub>);
REGISTER_KERNEL_BUILDER(Name("CountUpTo").Device(DEVICE_CPU), CountUpToOp);
REGISTER_KERNEL_BUILDER(Name("ResourceCountUpTo").Device(DEVICE_CPU), CountUpToOp);

}  // namespace graphrun
