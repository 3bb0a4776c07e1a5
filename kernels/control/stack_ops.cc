#include "kernels/control/run_resource.h"
#include "kernels/control/tensor_sequence.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "runtime/registry/lending.h"

namespace graphrun {
namespace {

struct Stack final : TensorContainer {
  static constexpr std::string_view kKind = "stack";

  Stack(DataType dtype, int64_t max_size) : dtype(dtype), max_size(max_size) {}

  using TensorContainer::Admit;

  Contents contents() override {
    Contents all;
    for (Tensor& element : elements) all.tensors.push_back(&element);
    return all;
  }

  std::vector<Tensor> Held() const override {
    return HoldsTensors(dtype) ? elements : std::vector<Tensor>();
  }

  const DataType dtype;
  const int64_t max_size;  // Negative for no limit.
  std::vector<Tensor> elements;
  bool is_closed = false;
};

StatusOr<Stack*> OpenStack(const OpKernelContext& context, DataType dtype) {
  TF_ASSIGN_OR_RETURN(Stack* const stack, RunResourceOf<Stack>(context));
  if (stack->is_closed) return errors::InvalidArgument("the stack has been closed");
  if (stack->dtype == dtype) return stack;
  return errors::InvalidArgument("the stack holds ", stack->dtype, ", not ", dtype);
}

Status CreateStack(OpKernelContext* context) {
  int64_t max_size = -1;
  if (context->num_inputs() > 0) {
    TF_ASSIGN_OR_RETURN(max_size, ScalarInput<int32>(context, 0, "max_size"));
  }
  const DataType dtype = AttrOf(*context, "elem_type").type();
  SetHandleOutput(context, std::make_shared<Stack>(dtype, max_size));
  return OkStatus();
}

Status Push(OpKernelContext* context) {
  const Tensor& element = context->input(1);
  TF_ASSIGN_OR_RETURN(Stack* const stack, OpenStack(*context, element.dtype()));
  if (std::ssize(stack->elements) == stack->max_size) {
    return errors::InvalidArgument("the stack is full: its max_size is ", stack->max_size);
  }
  TF_ASSIGN_OR_RETURN(Tensor admitted, stack->Admit(element));
  stack->elements.push_back(std::move(admitted));
  context->set_output(0, element);
  return OkStatus();
}

Status Pop(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(Stack* const stack, OpenStack(*context, context->expected_output_dtype(0)));
  if (stack->elements.empty()) return errors::InvalidArgument("the stack is empty");
  context->set_output(0, std::move(stack->elements.back()));
  stack->elements.pop_back();
  return OkStatus();
}

Status CloseStack(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(Stack* const stack, RunResourceOf<Stack>(*context));
  stack->elements.clear();
  stack->is_closed = true;
  return OkStatus();
}

REGISTER_CPU_FUNCTION(CreateStack, "Stack", "StackV2");
REGISTER_CPU_FUNCTION(Push, "StackPush", "StackPushV2");
REGISTER_CPU_FUNCTION(Pop, "StackPop", "StackPopV2");
REGISTER_CPU_FUNCTION(CloseStack, "StackClose", "StackCloseV2");

}  // namespace
}  // namespace graphrun
