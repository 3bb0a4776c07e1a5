// Scalar inputs and outputs of kernels.
#ifndef GRAPHRUN_KERNELS_SCALARS_H_
#define GRAPHRUN_KERNELS_SCALARS_H_

#include "kernels/elements.h"
#include "kernels/outputs.h"

namespace graphrun {

// The value of a numeric input, which must be a scalar. The error calls it by `name`.
template <typename T>
StatusOr<T> ScalarInput(OpKernelContext* context, int index, std::string_view name) {
  TF_RETURN_IF_ERROR(SymbolicShape(context->input(index).shape()).Expect(name, {}));
  TF_ASSIGN_OR_RETURN(const Tensor scalar,
                      ConvertedTo(context, context->input(index), DataTypeToEnum<T>::value));
  return *scalar.data<T>();
}

template <typename T>
Status SetScalarOutput(OpKernelContext* context, int index, const T& value) {
  return NewFilledOutput(context, index, TensorShape(), &value).status();
}

// Sets an output to `values`, cast to its dtype.
inline Status SetConvertedOutput(OpKernelContext* context, int index, const Tensor& values) {
  TF_ASSIGN_OR_RETURN(Tensor output,
                      ConvertedTo(context, values, context->expected_output_dtype(index)));
  context->set_output(index, std::move(output));
  return OkStatus();
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_SCALARS_H_
