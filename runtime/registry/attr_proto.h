// Decodes the attr values of the file format.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_ATTR_PROTO_H_
#define GRAPHRUN_RUNTIME_REGISTRY_ATTR_PROTO_H_

#include "absl/functional/function_ref.h"
#include "graphrun/proto/attr_value.pb.h"
#include "runtime/registry/attr_value.h"

namespace graphrun {

// Makes the Constant for a tensor inside an attr; the caller chooses whether to decode it now.
using TensorDecoder = absl::FunctionRef<StatusOr<Constant>(const proto::TensorProto&)>;

// The decoder that does so at once.
StatusOr<Constant> ConstantFromProto(const proto::TensorProto& tensor);

// A message with no value at all is an empty list, as the earliest producers wrote them.
// Within a function, `bindings` has the values that placeholders stand for.
StatusOr<AttrValue> AttrValueFromProto(const proto::AttrValue& value, TensorDecoder decode_tensor,
                                       const AttrMap* bindings = nullptr);

StatusOr<AttrMap> AttrMapFromProto(
    const google::protobuf::RepeatedPtrField<proto::AttrEntry>& entries,
    TensorDecoder decode_tensor, const AttrMap* bindings = nullptr);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_ATTR_PROTO_H_
