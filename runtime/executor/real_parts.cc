#include "runtime/executor/real_parts.h"

#include "runtime/core/memory_space.h"
#include "runtime/registry/kernel_runner.h"

namespace graphrun {

StatusOr<Tensor> RealPartsOf(const Tensor& tensor) {
  TF_ASSIGN_OR_RETURN(const Tensor on_host, MovedTo(nullptr, tensor));
  const DataType dtype = tensor.dtype();
  const Tensor vector = on_host.Reshaped({tensor.NumElements()});
  if (dtype == DT_FLOAT || dtype == DT_DOUBLE) return vector;
  if (DataTypeIsComplex(dtype)) {
    return Tensor::Borrow(dtype == DT_COMPLEX64 ? DT_FLOAT : DT_DOUBLE, {2 * vector.NumElements()},
                          vector.data(), std::make_shared<Tensor>(vector));
  }
  TF_ASSIGN_OR_RETURN(const NodeInfoPtr cast,
                      MakeNodeInfoForInputs("widened", "Cast", {{"DstT", DT_FLOAT}}, {dtype}));
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, EvaluateNode(cast, {vector}));
  return outputs.front();
}

}  // namespace graphrun
