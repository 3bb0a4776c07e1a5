// Kernels that make a tensor and then fill it row by row.
#include "kernels/cpu/updater.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "ops/array/inplace_shapes.h"

namespace graphrun {
namespace {

// It gives zeros even without `init`, so that no stale memory reaches a result.
Status NewEmptyTensor(OpKernelContext* context) {
  const IndexOperand sizes = context->input(0);
  TF_RETURN_IF_ERROR(sizes.ExpectVector("shape"));
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, sizes.AsShape("shape"));
  return NewFilledOutput(context, 0, shape).status();
}

Status CopyInput(OpKernelContext* context) { return NewOutputFromInput(context, 0, 0).status(); }

// The input is changed in place only where nothing else can see it. Row numbers wrap around.
template <Update kUpdate>
Status ChangeRows(OpKernelContext* context) {
  const Tensor& updates = context->input(2);
  TF_RETURN_IF_ERROR(
      InplaceShape(context->input(0).shape(), context->input(1).shape(), updates.shape()).status());
  TF_ASSIGN_OR_RETURN(const Updater updater, Updater::Make(kUpdate, updates.dtype()));
  Dims rows = IntegerValues(context->input(1));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
  if (output->NumElements() == 0) return OkStatus();
  const int64_t count = output->dim_size(0);
  for (int64_t& row : rows) row = (row % count + count) % count;
  return updater.Scatter(updates, rows, StrideOf(*output, 0), output);
}

REGISTER_CPU_FUNCTION(NewEmptyTensor, "Empty");
REGISTER_CPU_FUNCTION(CopyInput, "DeepCopy");
REGISTER_CPU_FUNCTION(ChangeRows<Update::kAssign>, "InplaceUpdate");
REGISTER_CPU_FUNCTION(ChangeRows<Update::kAdd>, "InplaceAdd");
REGISTER_CPU_FUNCTION(ChangeRows<Update::kSub>, "InplaceSub");

}  // namespace
}  // namespace graphrun
