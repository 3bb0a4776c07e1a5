// The cross products of vectors of three elements.
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "ops/math/elementwise_shapes.h"

namespace graphrun {
namespace {

Status CrossProducts(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      CrossShape(context->input(0).shape(), context->input(1).shape()));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  DispatchType<RealTypes>(output->dtype(), [&]<typename T>() {
    const T* const a = context->input(0).data<T>();
    const T* const b = context->input(1).data<T>();
    const absl::Span<T> products = output->values<T>();
    for (size_t i = 0; i < products.size(); ++i) {
      const size_t next = i - i % 3 + (i + 1) % 3;
      const size_t last = i - i % 3 + (i + 2) % 3;
      products[i] =
          formula::Sub()(formula::Mul()(a[next], b[last]), formula::Mul()(a[last], b[next]));
    }
  });
  return OkStatus();
}

REGISTER_CPU_KERNEL_WITH_FLOAT16("Cross", RealTypes, FunctionKernel<CrossProducts>);

}  // namespace
}  // namespace graphrun
