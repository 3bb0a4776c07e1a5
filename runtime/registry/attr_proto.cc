#include "runtime/registry/attr_proto.h"

#include "runtime/core/limit_errors.h"
#include "runtime/core/tensor_proto.h"

namespace graphrun {
namespace {

template <typename T>
StatusOr<AttrValue> AsAttr(StatusOr<T> value) {
  if (!value.ok()) return value.status();
  return AttrValue(*std::move(value));
}

template <typename T, typename List, typename Convert>
StatusOr<AttrValue> ConvertEach(const List& list, Convert convert) {
  std::vector<T> values;
  for (const auto& item : list) {
    TF_ASSIGN_OR_RETURN(T value, convert(item));
    values.push_back(std::move(value));
  }
  return AttrValue(std::move(values));
}

template <typename T, typename List>
AttrValue CastEach(const List& list) {
  std::vector<T> values;
  values.reserve(list.size());
  for (const auto& item : list) values.push_back(static_cast<T>(item));
  return values;
}

StatusOr<NameAttrList> FuncFromProto(const proto::NameAttrList& func, TensorDecoder decode_tensor,
                                     const AttrMap* bindings) {
  TF_ASSIGN_OR_RETURN(AttrMap attrs, AttrMapFromProto(func.attr(), decode_tensor, bindings));
  return NameAttrList{func.name(), std::move(attrs)};
}

StatusOr<AttrValue> ListFromProto(const proto::AttrValue::ListValue& list,
                                  TensorDecoder decode_tensor, const AttrMap* bindings) {
  int kinds = 0;
  for (const int size :
       {list.s_size(), list.i_size(), list.f_size(), list.b_size(), list.type_size(),
        list.shape_size(), list.tensor_size(), list.func_size()}) {
    if (size > 0) ++kinds;
  }
  if (kinds > 1) return errors::InvalidArgument("a list holds values of several types");
  if (!list.s().empty()) return CastEach<std::string>(list.s());
  if (!list.i().empty()) return CastEach<int64_t>(list.i());
  if (!list.f().empty()) return CastEach<float>(list.f());
  if (!list.b().empty()) return CastEach<bool>(list.b());
  if (!list.type().empty()) return CastEach<DataType>(list.type());
  if (!list.shape().empty()) {
    return ConvertEach<PartialTensorShape>(list.shape(), PartialShapeFromProto);
  }
  if (!list.tensor().empty()) return ConvertEach<Constant>(list.tensor(), decode_tensor);
  return ConvertEach<NameAttrList>(
      list.func(), [&](const auto& func) { return FuncFromProto(func, decode_tensor, bindings); });
}

// The attrs of the functions that `value` refers to, and of those within them.
int64_t CountNestedAttrs(const AttrValue& value) {
  if (!value.Is(AttrKind::kFunc, value.is_list())) return 0;
  int64_t count = 0;
  for (const NameAttrList& function : value.funcs()) {
    for (const auto& [name, inner] : function.attrs) count += 1 + CountNestedAttrs(inner);
  }
  return count;
}

StatusOr<AttrValue> BoundValue(const std::string& name, const AttrMap* bindings) {
  if (bindings == nullptr) {
    return errors::InvalidArgument("the placeholder $", name, " stands outside any function");
  }
  const AttrValue* value = bindings->Find(name);
  if (value == nullptr) {
    return errors::InvalidArgument("the placeholder $", name, " is given no value");
  }
  // A function that wraps its attr and passes it to itself can double its size with each call.
  const int64_t nested = CountNestedAttrs(*value);
  if (nested <= GetLimit(Limit::kNesting)) return *value;
  return LimitExceeded(Limit::kNesting,
                       StrCat("the placeholder $", name, " stands for a function with ", nested,
                              " attrs within it"));
}

}  // namespace

StatusOr<Constant> ConstantFromProto(const proto::TensorProto& tensor) {
  TF_ASSIGN_OR_RETURN(Tensor decoded, TensorFromProto(tensor));
  return Constant(std::move(decoded));
}

StatusOr<AttrValue> AttrValueFromProto(const proto::AttrValue& value, TensorDecoder decode_tensor,
                                       const AttrMap* bindings) {
  switch (value.value_case()) {
    case proto::AttrValue::kS:
      return AttrValue(value.s());
    case proto::AttrValue::kI:
      return AttrValue(value.i());
    case proto::AttrValue::kF:
      return AttrValue(value.f());
    case proto::AttrValue::kB:
      return AttrValue(value.b());
    case proto::AttrValue::kType:
      return AttrValue(static_cast<DataType>(value.type()));
    case proto::AttrValue::kShape:
      return AsAttr(PartialShapeFromProto(value.shape()));
    case proto::AttrValue::kTensor:
      return AsAttr(decode_tensor(value.tensor()));
    case proto::AttrValue::kFunc:
      return AsAttr(FuncFromProto(value.func(), decode_tensor, bindings));
    case proto::AttrValue::kList:
      return ListFromProto(value.list(), decode_tensor, bindings);
    case proto::AttrValue::kPlaceholder:
      return BoundValue(value.placeholder(), bindings);
    case proto::AttrValue::VALUE_NOT_SET:
      break;
  }
  return AttrValue();
}

StatusOr<AttrMap> AttrMapFromProto(
    const google::protobuf::RepeatedPtrField<proto::AttrEntry>& entries,
    TensorDecoder decode_tensor, const AttrMap* bindings) {
  std::vector<AttrMap::Entry> attrs;
  attrs.reserve(entries.size());
  for (const proto::AttrEntry& entry : entries) {
    StatusOr<AttrValue> value = AttrValueFromProto(entry.value(), decode_tensor, bindings);
    if (value.ok()) {
      attrs.emplace_back(entry.key(), *std::move(value));
    } else if (entry.key().starts_with('_')) {
      // Annotations are never validated. Whoever reads this one finds no value of the type it
      // wants.
      attrs.emplace_back(entry.key(), AttrValue());
    } else {
      return errors::WithContext(value.status(), "attr '", entry.key(), "'");
    }
  }
  return AttrMap(std::move(attrs));
}

}  // namespace graphrun
