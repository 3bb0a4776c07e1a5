// The CPU kernel of _Contraction.
#include "kernels/cpu/contraction_layout.h"
#include "kernels/fused_kernel.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

class ContractionOp final : public FusedKernel {
 public:
  explicit ContractionOp(OpKernelConstruction* context)
      : FusedKernel(context), layout_(context->attrs()) {}

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const std::optional<ContractionLayout::Axes> axes =
        layout_.For(context->input(0).shape().dim_sizes(), context->input(1).shape().dim_sizes());
    if (!axes) return false;
    const TensorShape shape = axes->OutputShape();
    StridedProduct product = axes->AsProduct();
    if (!product.IsSupported()) return false;

    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, shape, &output));
    product.a = context->input(0).data<float>();
    product.b = context->input(1).data<float>();
    product.c = output->data<float>();
    StepOf(context).run()->multiply_adds +=
        static_cast<double>(shape.num_elements()) * static_cast<double>(product.depth.size);
    TF_RETURN_IF_ERROR(MultiplyStrided(std::move(product), StepOf(context).buffer_pool()));
    return true;
  }

  ContractionLayout layout_;
};

REGISTER_KERNEL_BUILDER(Name("_Contraction").Device(DEVICE_CPU), ContractionOp);

}  // namespace
}  // namespace graphrun
