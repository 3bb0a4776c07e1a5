// The CPU kernels of Softmax and LogSoftmax, which work along the last dimension.
#include "kernels/cpu/softmax_rows.h"
#include "kernels/via_float.h"
#include "ops/nn/normalization_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

template <bool kLog>
class SoftmaxOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& logits = context->input(0);
    OP_REQUIRES_OK(context, CheckSoftmaxShape(logits.shape()));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context,
                   context->forward_input_or_allocate_output({0}, 0, logits.shape(), &output));
    if (logits.NumElements() == 0) return;
    const int64_t columns = logits.shape().dim_sizes().back();
    const double cycles = SoftmaxCycles(logits.dtype(), columns);
    ParallelFor(logits.NumElements() / columns, cycles, [&](int64_t begin, int64_t end) {
      DispatchType<FloatTypes>(logits.dtype(), [&]<typename T>() {
        SoftmaxRows<kLog>(logits.data<T>() + begin * columns, end - begin, columns,
                          output->data<T>() + begin * columns);
      });
    });
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Softmax", FloatTypes, SoftmaxOp</*kLog=*/false>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("LogSoftmax", FloatTypes, SoftmaxOp</*kLog=*/true>);

}  // namespace
}  // namespace graphrun
