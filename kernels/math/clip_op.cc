// The CPU kernel of ClipByValue.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/clip.h"

namespace graphrun {
namespace {

template <typename T>
void ClipStretch(const Stretch& stretch) {
  MapWide(stretch.size, formula::Clip(), stretch.output<T>(), stretch.input<T>(0),
          stretch.input<T>(1), stretch.input<T>(2));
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
    const DataType dtype = input.dtype();
    const auto clip = DispatchType<ArithmeticTypes>(IsFloat16Type(dtype) ? DT_FLOAT : dtype,
                                                    []<typename T>() { return &ClipStretch<T>; });
    const auto loop = [&](const Stretch& stretch) {
      if (!IsFloat16Type(dtype)) return clip(stretch);
      RunStretchViaFloat(dtype, /*inputs=*/3, /*is_predicate=*/false, stretch, clip);
    };
    OP_REQUIRES_OK(context, ComputeElementwise(context, /*cycles_per_element=*/1, loop));
  }
};

REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO("ClipByValue", ArithmeticTypes, ClipByValueOp);

}  // namespace
}  // namespace graphrun
