// The CPU kernels of Softmax and LogSoftmax, which work along the last dimension.
#include <algorithm>
#include <cmath>

#include "kernels/cpu/vector_math.h"
#include "kernels/via_float.h"
#include "ops/normalization_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

template <bool kLog>
void SoftmaxRows(const float* in, int64_t rows, int64_t columns, float* out) {
  (kLog ? vector_math::LogSoftmax : vector_math::Softmax)(in, rows, columns, out);
}

template <bool kLog>
void SoftmaxRows(const double* in, int64_t rows, int64_t columns, double* out) {
  for (int64_t row = 0; row < rows; ++row, in += columns, out += columns) {
    const double max = *std::max_element(in, in + columns);
    double sum = 0;
    for (int64_t i = 0; i < columns; ++i) {
      const double shifted = in[i] - max;
      const double power = std::exp(shifted);
      sum += power;
      out[i] = kLog ? shifted : power;
    }
    const double log_sum = std::log(sum);
    for (int64_t i = 0; i < columns; ++i) out[i] = kLog ? out[i] - log_sum : out[i] / sum;
  }
}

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
    const double cycles = 50 + columns * (logits.dtype() == DT_FLOAT ? 1.5 : 25);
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
