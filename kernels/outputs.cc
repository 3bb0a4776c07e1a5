#include "kernels/outputs.h"

#include <utility>

#include "kernels/cpu/strided_copy.h"

namespace graphrun {

StatusOr<Tensor*> NewOutput(OpKernelContext* context, int index, const SymbolicShape& shape) {
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(index, shape.ToTensorShape(), &output));
  return output;
}

StatusOr<Tensor*> NewFilledOutput(OpKernelContext* context, int index, const SymbolicShape& shape,
                                  const void* element) {
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, index, shape));
  FillView(element, output, StridedView(output->shape()));
  return output;
}

StatusOr<Tensor*> NewOutputFromInput(OpKernelContext* context, int index, int source) {
  const Tensor& input = context->input(source);
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(
      context->forward_input_or_allocate_output({source}, index, input.shape(), &output));
  if (!output->SharesBufferWith(input)) CopyFromView(input, StridedView(input.shape()), output);
  return output;
}

Status SetIndexOutput(OpKernelContext* context, int index, const SymbolicShape& shape,
                      DimsView values) {
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, index, shape));
  if (output->dtype() == DT_INT64) {
    std::ranges::copy(values, output->data<int64>());
    return OkStatus();
  }
  int32* next = output->data<int32>();
  for (const int64_t value : values) {
    if (!std::in_range<int32>(value))
      return errors::InvalidArgument(value, " does not fit in int32");
    *next++ = static_cast<int32>(value);
  }
  return OkStatus();
}

}  // namespace graphrun
