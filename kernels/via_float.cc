#include "kernels/via_float.h"

#include "kernels/cpu/float16_arrays.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

StatusOr<NodeInfoPtr> NodeInFloat(const NodeInfo& node) {
  AttrMap attrs = node.attrs;
  for (const auto& [name, value] : node.attrs) {
    if (value.Is(AttrKind::kType, false) && IsFloat16Type(value.type())) attrs.Set(name, DT_FLOAT);
  }
  return MakeNodeInfo(node.name, *node.registration, std::move(attrs));
}

ViaFloatOp::ViaFloatOp(OpKernelConstruction* context) : OpKernel(context) {
  OP_REQUIRES_VALUE(NodeInfoPtr float_node, context, NodeInFloat(node()));
  OP_REQUIRES_VALUE(const KernelDef* def, context, FindKernel(*float_node, DEVICE_CPU));
  KernelConstruction construction(std::move(float_node), EnvironmentOf(context));
  float_kernel_.reset(def->factory(&construction));
  OP_REQUIRES_OK(context, construction.status());
}

void ViaFloatOp::Compute(OpKernelContext* context) {
  BufferPool* const buffers = StepOf(context).buffer_pool();
  std::vector<Tensor> inputs(context->num_inputs());
  for (int i = 0; i < context->num_inputs(); ++i) {
    const Tensor& input = context->input(i);
    if (IsFloat16Type(input.dtype())) {
      OP_REQUIRES_OK(context, buffers->Allocate(DT_FLOAT, input.shape(), &inputs[i]));
      WidenArray(input.dtype(), input.data(), inputs[i].data<float>(), input.NumElements());
    } else {
      inputs[i] = input;
    }
  }
  OP_REQUIRES_VALUE(std::vector<Tensor> results, context,
                    RunKernel(float_kernel_.get(), std::move(inputs), buffers));
  for (int i = 0; i < context->num_outputs(); ++i) {
    Tensor& result = results[i];
    if (IsFloat16Type(output_type(i))) {
      Tensor* output = nullptr;
      OP_REQUIRES_OK(context, context->allocate_output(i, result.shape(), &output));
      NarrowArray(output->dtype(), result.data<float>(), output->data(), result.NumElements());
      buffers->Recycle(&result);
    } else {
      context->set_output(i, std::move(result));
    }
  }
}

}  // namespace graphrun
