// Cumsum, Cumprod and CumulativeLogsumexp.
#include "kernels/elements.h"
#include "kernels/formulas/reduction.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "ops/axis.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Scans `steps` rows of `length` elements, which lie `stride` apart.
template <typename Formula, typename T>
void Scan(const T* in, T* out, int64_t steps, int64_t length, int64_t stride, bool exclusive) {
  if (exclusive) {
    std::fill_n(out, length, Formula::template Identity<T>());
  } else {
    std::copy_n(in, length, out);
  }
  const int64_t lag = exclusive ? stride : 0;
  for (int64_t step = 1; step < steps; ++step) {
    in += stride;
    out += stride;
    for (int64_t i = 0; i < length; ++i) out[i] = Formula()(out[i - stride], in[i - lag]);
  }
}

template <typename Formula, typename Types = ArithmeticTypes>
class ScanOp final : public OpKernel {
 public:
  explicit ScanOp(OpKernelConstruction* context)
      : OpKernel(context),
        exclusive_(node().attrs.at("exclusive").b()),
        reverse_(node().attrs.at("reverse").b()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& x = context->input(0);
    const IndexOperand given_axis = context->input(1);
    OP_REQUIRES_OK(context, given_axis.ExpectScalar("axis"));
    OP_REQUIRES_VALUE(const int axis, context, CanonicalAxis(given_axis[0], x.dims()));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, x.shape()));
    if (x.NumElements() == 0) return;
    const int64_t steps = x.dim_size(axis);
    const int64_t length = StrideOf(x, axis);
    const auto scan_blocks = [&](int64_t begin, int64_t end) {
      DispatchType<Types>(x.dtype(), [&]<typename T>() {
        for (int64_t block = begin; block < end; ++block) {
          const int64_t start = (block * steps + (reverse_ ? steps - 1 : 0)) * length;
          Scan<Formula>(x.data<T>() + start, output->data<T>() + start, steps, length,
                        reverse_ ? -length : length, exclusive_);
        }
      });
    };
    ParallelFor(CountElements(x, 0, axis), 2 * static_cast<double>(steps * length), scan_blocks);
  }

 private:
  bool exclusive_;
  bool reverse_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Cumsum", ArithmeticTypes, ScanOp<formula::Sum>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("Cumprod", ArithmeticTypes, ScanOp<formula::Prod>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("CumulativeLogsumexp", FloatTypes,
                                 ScanOp<formula::LogSumExp, FloatTypes>);

}  // namespace
}  // namespace graphrun
