// The CPU kernel of ParseTensor.
#include "graphrun/proto/tensor.pb.h"
#include "kernels/function_kernel.h"
#include "ops/symbolic_shape.h"
#include "runtime/core/tensor_proto.h"

namespace graphrun {
namespace {

Status ParseTensor(OpKernelContext* context) {
  const Tensor& serialized = context->input(0);
  TF_RETURN_IF_ERROR(SymbolicShape(serialized.shape()).Expect("serialized", {}));
  proto::TensorProto message;
  if (!message.ParseFromString(*serialized.data<tstring>()))
    return errors::InvalidArgument("serialized is no TensorProto");
  const auto dtype = static_cast<DataType>(message.dtype());
  if (dtype != context->expected_output_dtype(0)) {
    return errors::InvalidArgument("the tensor is of ", dtype, ", but out_type is ",
                                   context->expected_output_dtype(0));
  }
  TF_ASSIGN_OR_RETURN(Tensor tensor, TensorFromProto(message));
  context->set_output(0, std::move(tensor));
  return OkStatus();
}

REGISTER_CPU_FUNCTION(ParseTensor, "ParseTensor");

}  // namespace
}  // namespace graphrun
