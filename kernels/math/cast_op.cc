// The CPU kernel of Cast.
#include "kernels/cpu/convert.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

class CastOp final : public OpKernel {
 public:
  explicit CastOp(OpKernelConstruction* context)
      : OpKernel(context), truncate_(context->attrs().at("Truncate").b()) {
    const DataType from = input_type(0);
    const DataType to = output_type(0);
    OP_REQUIRES(context, from == to || (IsConvertible(from) && IsConvertible(to)),
                errors::Unimplemented("there is no cast from ", from, " to ", to));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    if (input.dtype() == output_type(0)) {
      context->set_output(0, input);
      return;
    }
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
    ConvertElements(input, output, truncate_);
  }

 private:
  bool truncate_;
};

REGISTER_KERNEL_BUILDER(Name("Cast").Device(DEVICE_CPU), CastOp);

}  // namespace
}  // namespace graphrun
