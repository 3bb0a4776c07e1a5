#include "runtime/graph/export_attr.h"

#include "runtime/core/tensor_encoding.h"

namespace graphrun {
namespace {

Status EncodeConstant(const Constant& constant, proto::TensorProto* out) {
  TF_ASSIGN_OR_RETURN(const Tensor tensor, constant.LoadOnce());
  return TensorToProto(tensor, out);
}

Status EncodeSingle(const AttrValue& value, FunctionEncoder encode_function,
                    proto::AttrValue* out) {
  const auto is = [&value](AttrKind kind) { return value.Is(kind, /*is_list=*/false); };
  if (is(AttrKind::kTensor)) return EncodeConstant(value.tensor(), out->mutable_tensor());
  if (is(AttrKind::kFunc)) return encode_function(value.func(), out->mutable_func());
  if (is(AttrKind::kString)) out->set_s(value.s());
  if (is(AttrKind::kInt)) out->set_i(value.i());
  if (is(AttrKind::kFloat)) out->set_f(value.f());
  if (is(AttrKind::kBool)) out->set_b(value.b());
  if (is(AttrKind::kType)) out->set_type(static_cast<proto::DataType>(value.type()));
  if (is(AttrKind::kShape)) ShapeToProto(value.shape(), out->mutable_shape());
  return OkStatus();
}

Status EncodeList(const AttrValue& value, FunctionEncoder encode_function,
                  proto::AttrValue::ListValue* out) {
  const auto is = [&value](AttrKind kind) { return value.Is(kind, /*is_list=*/true); };
  for (size_t i = 0; i < value.size(); ++i) {
    if (is(AttrKind::kString)) out->add_s(value.strings()[i]);
    if (is(AttrKind::kInt)) out->add_i(value.ints()[i]);
    if (is(AttrKind::kFloat)) out->add_f(value.floats()[i]);
    if (is(AttrKind::kBool)) out->add_b(value.ints()[i] != 0);
    if (is(AttrKind::kType)) out->add_type(static_cast<proto::DataType>(value.types()[i]));
    if (is(AttrKind::kShape)) ShapeToProto(value.shapes()[i], out->add_shape());
    if (is(AttrKind::kTensor))
      TF_RETURN_IF_ERROR(EncodeConstant(value.tensors()[i], out->add_tensor()));
    if (is(AttrKind::kFunc)) TF_RETURN_IF_ERROR(encode_function(value.funcs()[i], out->add_func()));
  }
  return OkStatus();
}

Status EncodeByName(const NameAttrList& function, proto::NameAttrList* out) {
  out->set_name(function.name);
  for (const auto& [name, value] : function.attrs) {
    proto::AttrEntry* entry = out->add_attr();
    entry->set_key(name);
    TF_RETURN_IF_ERROR(AttrValueToProto(value, entry->mutable_value()));
  }
  return OkStatus();
}

}  // namespace

Status AttrValueToProto(const AttrValue& value, FunctionEncoder encode_function,
                        proto::AttrValue* out) {
  return value.is_list() ? EncodeList(value, encode_function, out->mutable_list())
                         : EncodeSingle(value, encode_function, out);
}

Status AttrValueToProto(const AttrValue& value, proto::AttrValue* out) {
  return AttrValueToProto(value, EncodeByName, out);
}

}  // namespace graphrun
