#include "runtime/registry/index_fault.h"

#include "runtime/core/memory_space.h"
#include "runtime/registry/step_context.h"

namespace graphrun {

StatusOr<IndexFault*> ArmIndexFault(OpKernelContext* context) {
  Tensor& record = StepOf(context).run()->index_fault;
  if (!record.IsInitialized()) {
    Gpu* const gpu = context->op_kernel().gpu();
    TF_ASSIGN_OR_RETURN(record, AllocateIn(gpu, DT_UINT8, {sizeof(IndexFault)}));
    const uint8 zero = 0;
    TF_RETURN_IF_ERROR(gpu->Fill(&zero, record.data(), 1, {{sizeof(IndexFault), 0, 1}}));
  }
  return static_cast<IndexFault*>(record.data());
}

Status CheckIndexFault(RunState* run) {
  if (!run->index_fault.IsInitialized()) return OkStatus();
  const Tensor record = std::exchange(run->index_fault, {});
  IndexFault fault{};
  TF_RETURN_IF_ERROR(record.gpu()->Download(record.data(), &fault, sizeof(fault)));
  if (fault.is_raised == 0) return OkStatus();
  return errors::InvalidArgument(*fault.node, ": index ", fault.index, " is not in [0, ",
                                 fault.limit, ")");
}

}  // namespace graphrun
