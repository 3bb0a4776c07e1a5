#include "runtime/interactive/messages.h"

#include "graphrun/proto/graph.pb.h"
#include "graphrun/proto/kernel_def.pb.h"
#include "graphrun/proto/op_list.pb.h"
#include "runtime/core/tensor_encoding.h"
#include "runtime/graph/callee.h"
#include "runtime/graph/export_attr.h"
#include "runtime/graph/export_op_def.h"
#include "runtime/interactive/parse_message.h"
#include "runtime/registry/attr_proto.h"
#include "runtime/registry/kernel_registry.h"

namespace graphrun {
namespace {

Status KernelToProto(const KernelDef& kernel, proto::KernelDef* out) {
  out->set_op(kernel.op);
  out->set_device_type(kernel.device);
  for (const KernelDef::TypeConstraint& constraint : kernel.constraints) {
    proto::KernelDef::AttrConstraint* encoded = out->add_constraint();
    encoded->set_name(constraint.attr);
    TF_RETURN_IF_ERROR(AttrValueToProto(constraint.allowed, encoded->mutable_allowed_values()));
  }
  for (const std::string& arg : kernel.host_memory_args) out->add_host_memory_arg(arg);
  out->set_label(kernel.label);
  out->set_priority(kernel.priority);
  return OkStatus();
}

}  // namespace

StatusOr<AttrValue> DecodeAttrValue(std::string_view attr_value) {
  TF_ASSIGN_OR_RETURN(const auto value, ParseMessage<proto::AttrValue>(attr_value));
  return AttrValueFromProto(value, ConstantFromProto);
}

StatusOr<PartialTensorShape> DecodeShape(std::string_view tensor_shape_proto) {
  TF_ASSIGN_OR_RETURN(const auto shape, ParseMessage<proto::TensorShapeProto>(tensor_shape_proto));
  return PartialShapeFromProto(shape);
}

StatusOr<Tensor> DecodeTensor(std::string_view tensor_proto) {
  TF_ASSIGN_OR_RETURN(const auto tensor, ParseMessage<proto::TensorProto>(tensor_proto));
  return TensorFromProto(tensor);
}

StatusOr<std::string> EncodeAttrValue(const AttrValue& value) {
  proto::AttrValue encoded;
  TF_RETURN_IF_ERROR(AttrValueToProto(value, &encoded));
  return encoded.SerializeAsString();
}

std::string EncodeShape(const PartialTensorShape& shape) {
  proto::TensorShapeProto encoded;
  ShapeToProto(shape, &encoded);
  return encoded.SerializeAsString();
}

std::string EncodeVersionDef(int producer_version) {
  proto::VersionDef versions;
  versions.set_producer(producer_version);
  return versions.SerializeAsString();
}

StatusOr<std::string> EncodeOpDef(const OpDef& op) {
  TF_ASSIGN_OR_RETURN(const proto::OpDef encoded, OpDefToProto(op));
  return encoded.SerializeAsString();
}

StatusOr<std::string> EncodeOpList(const std::vector<std::string>& ops) {
  proto::OpList list;
  for (const std::string& name : ops) {
    TF_ASSIGN_OR_RETURN(const Callee callee, FindCallee(name, nullptr));
    if (callee.op == nullptr) continue;
    TF_ASSIGN_OR_RETURN(*list.add_op(), OpDefToProto(callee.op->def));
  }
  return list.SerializeAsString();
}

StatusOr<std::string> EncodeKernelList(const std::vector<std::string>& ops) {
  proto::KernelList list;
  for (const std::string& name : ops) {
    TF_ASSIGN_OR_RETURN(const Callee callee, FindCallee(name, nullptr));
    if (callee.op == nullptr) continue;
    for (const KernelDef* kernel : KernelsForOp(name)) {
      TF_RETURN_IF_ERROR(KernelToProto(*kernel, list.add_kernel()));
    }
  }
  return list.SerializeAsString();
}

}  // namespace graphrun
