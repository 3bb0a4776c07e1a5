#include "runtime/executor/copy_kernel.h"

#include "runtime/core/memory_space.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/index_fault.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

REGISTER_OP("_Copy")
    .Input("input: T")
    .Output("output: T")
    .Attr("T: type")
    .SetIsInternal()
    .SetShapeFn(shape_inference::UnchangedShape);

class CopyOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    if (output_gpu(0) == nullptr) OP_REQUIRES_OK(context, CheckIndexFault(StepOf(context).run()));
    OP_REQUIRES_OK(context, errors::WithContext(Copy(context), node()));
  }

 private:
  static Status Copy(OpKernelContext* context) {
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, context->input(0).shape(), &output));
    return CopyContents(context->input(0), output);
  }
};

const KernelDef* NewCopyKernel(const char* op, const char* argument_on_host) {
  return new KernelDef{.op = op,
                       .device = DEVICE_GPU,
                       .host_memory_args = {argument_on_host},
                       .factory = register_kernel::Create<CopyOp>};
}

}  // namespace

const KernelDef& CopyKernel(MemoryType target) {
  static const KernelDef* const to_device = NewCopyKernel("CopyToDevice", "input");
  static const KernelDef* const to_host = NewCopyKernel("CopyToHost", "output");
  return target == HOST_MEMORY ? *to_host : *to_device;
}

NodeInfoPtr MakeCopyNode(std::string name, DataType dtype, MemoryType target) {
  NodeInfo info = *MakeNodeInfoForInputs(std::move(name), "_Copy", {}, {dtype}).value();
  info.op = CopyKernel(target).op;
  return std::make_shared<const NodeInfo>(std::move(info));
}

}  // namespace graphrun
