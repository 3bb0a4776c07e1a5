// The CPU kernel of Bitcast.
#include "kernels/outputs.h"
#include "ops/array/bitcast_shapes.h"

namespace graphrun {
namespace {

// It copies, since the input need not be aligned for the new type.
class BitcastOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      BitcastShape(input.shape(), input.dtype(), output_type(0)));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    std::ranges::copy(input.tensor_data(), static_cast<char*>(output->data()));
  }
};

REGISTER_KERNEL_BUILDER(Name("Bitcast").Device(DEVICE_CPU), BitcastOp);

}  // namespace
}  // namespace graphrun
