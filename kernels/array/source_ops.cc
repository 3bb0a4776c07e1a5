#include "runtime/core/weight_cache.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

// Runs only for a constant with control inputs. The plan holds the others itself.
class ConstOp final : public OpKernel {
 public:
  explicit ConstOp(OpKernelConstruction* context)
      : OpKernel(context),
        value_(EnvironmentOf(context).weights->Load(context->attrs().at("value").tensor(),
                                                    output_gpu(0))) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, value_.status());
    context->set_output(0, **value_);
  }

 private:
  StatusOr<SharedTensor> value_;
};

class PlaceholderOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    context->SetStatus(errors::InvalidArgument("the placeholder needs a feed of ", output_type(0)));
  }
};

REGISTER_KERNEL_BUILDER(Name("Const").Device(DEVICE_CPU), ConstOp);
REGISTER_KERNEL_BUILDER(Name("Placeholder").Device(DEVICE_CPU), PlaceholderOp);
REGISTER_KERNEL_BUILDER(Name("PlaceholderV2").Device(DEVICE_CPU), PlaceholderOp);

}  // namespace
}  // namespace graphrun
