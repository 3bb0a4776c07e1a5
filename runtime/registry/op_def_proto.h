// Decodes the signatures of the file format.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_DEF_PROTO_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_DEF_PROTO_H_

#include "runtime/registry/op_def.h"

namespace graphrun {

namespace proto {
class OpDef;
}  // namespace proto

// Fails unless each argument has one source for its type, and the attrs that it names fit.
StatusOr<OpDef> OpDefFromProto(const proto::OpDef& def);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_DEF_PROTO_H_
