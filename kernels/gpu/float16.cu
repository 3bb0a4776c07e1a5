#include "kernels/gpu/float16.h"

#include "kernels/gpu/launch.h"
#include "kernels/via_float.h"
#include "runtime/core/float16.h"
#include "runtime/core/memory_space.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/step_context.h"

namespace graphrun::gpu {

Tensor WithFloatType(DataType dtype, const Tensor& tensor) {
  if (tensor.dtype() == dtype) return tensor;
  Tensor result = OrThrow(AllocateIn(tensor.gpu(), dtype, tensor.shape()));
  const bool widens = dtype == DT_FLOAT;
  const DataType narrow_type = widens ? tensor.dtype() : dtype;
  const int64_t count = tensor.NumElements();
  if (tensor.gpu() == nullptr) {
    widens ? WidenToFloat(narrow_type, tensor.data(), result.data<float>(), count)
           : NarrowFromFloat(narrow_type, tensor.data<float>(), result.data(), count);
    return result;
  }
  float* const wide = Elements<float>(widens ? result : tensor);
  uint16_t* const narrow = Words<uint16_t>(widens ? tensor : result);
  Launch(*tensor.gpu(), count, [=] GRAPHRUN_ON_GPU(int64_t i) {
    if (widens) {
      wide[i] = Widen(narrow_type, narrow[i]);
    } else {
      narrow[i] = Narrow(narrow_type, wide[i]);
    }
  });
  return result;
}

ThroughFloatOp::ThroughFloatOp(OpKernelConstruction* context) : OpKernel(context) {
  OP_REQUIRES_VALUE(NodeInfoPtr float_node, context, NodeInFloat(node()));
  OP_REQUIRES_VALUE(const KernelDef* def, context, FindKernel(*float_node, DEVICE_GPU));
  KernelConstruction construction(std::move(float_node), EnvironmentOf(context), def);
  float_kernel_.reset(def->factory(&construction));
  OP_REQUIRES_OK(context, construction.status());
}

void ThroughFloatOp::Compute(OpKernelContext* context) {
  std::vector<Slot> slots(num_inputs() + num_outputs());
  std::vector<InputBinding> inputs;
  for (int i = 0; i < num_inputs(); ++i) {
    slots[i].tensor = WithFloatType(float_kernel_->input_type(i), context->input(i));
    inputs.push_back({i, /*is_last_use=*/true});
  }
  Slot* const results = slots.data() + num_inputs();
  OP_REQUIRES_OK(context, StepContext(float_kernel_.get(), slots.data(), inputs, results,
                                      StepOf(context).run())
                              .Invoke());
  for (int i = 0; i < num_outputs(); ++i) {
    context->set_output(i, WithFloatType(output_type(i), results[i].tensor));
  }
}

}  // namespace graphrun::gpu
