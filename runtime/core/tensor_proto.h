// Decodes the shapes and tensors of the file format.
#ifndef GRAPHRUN_RUNTIME_CORE_TENSOR_PROTO_H_
#define GRAPHRUN_RUNTIME_CORE_TENSOR_PROTO_H_

#include <string_view>

#include "runtime/core/tensor.h"

namespace graphrun {

namespace proto {
class TensorProto;
class TensorShapeProto;
}  // namespace proto

StatusOr<PartialTensorShape> PartialShapeFromProto(const proto::TensorShapeProto& shape);

// Fails unless the shape is fully defined.
StatusOr<TensorShape> ShapeFromProto(const proto::TensorShapeProto& shape);

StatusOr<Tensor> TensorFromProto(const proto::TensorProto& tensor);

// Decodes the bytes of a `tensor_content` field. Where `owner` is given, it keeps them alive, and
// the result points into them if they can be used as they lie.
StatusOr<Tensor> TensorFromContent(DataType dtype, const TensorShape& shape,
                                   std::string_view content,
                                   std::shared_ptr<const void> owner = nullptr);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_TENSOR_PROTO_H_
