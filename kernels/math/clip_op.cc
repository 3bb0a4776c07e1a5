// The CPU kernel of ClipByValue.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/clip.h"

namespace graphrun {
namespace {

template <typename T>
void ClipStretch(const Stretch& stretch) {
  const Operand<T> x = stretch.input<T>(0);
  const Operand<T> low = stretch.input<T>(1);
  const Operand<T> high = stretch.input<T>(2);
  T* const out = stretch.output<T>();
  if (kIsCommonType<T> && low.repeats && high.repeats) {
    ForEachIndex<kIsCommonType<T>>(stretch.size,
                                   [out, in = x.data, a = low[0], b = high[0]](int64_t i) {
                                     out[i] = formula::Clip()(in[i], a, b);
                                   });
  } else {
    for (int64_t i = 0; i < stretch.size; ++i) out[i] = formula::Clip()(x[i], low[i], high[i]);
  }
}

class ClipByValueOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    for (const int i : {1, 2}) {
      const Tensor& bound = context->input(i);
      OP_REQUIRES(context, bound.dims() == 0 || bound.IsSameSize(input),
                  errors::InvalidArgument("each bound must be a scalar or have shape ",
                                          input.shape(), ", found ", bound.shape()));
    }
    const auto loop =
        DispatchType<ArithmeticTypes>(input.dtype(), []<typename T>() { return &ClipStretch<T>; });
    OP_REQUIRES_OK(context, ComputeElementwise(context, /*cycles_per_element=*/1, loop));
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("ClipByValue", ArithmeticTypes, ClipByValueOp);

}  // namespace
}  // namespace graphrun
