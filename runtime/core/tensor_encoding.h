// Encodes shapes and tensors in the file format. tensor_proto.h decodes them.
#ifndef GRAPHRUN_RUNTIME_CORE_TENSOR_ENCODING_H_
#define GRAPHRUN_RUNTIME_CORE_TENSOR_ENCODING_H_

#include "runtime/core/tensor_proto.h"

namespace graphrun {

void ShapeToProto(const PartialTensorShape& shape, proto::TensorShapeProto* out);

// Fails for live state: a handle of a resource, or a variant that did not come from a file.
Status TensorToProto(const Tensor& tensor, proto::TensorProto* out);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TENSOR_ENCODING_H_
