#include "kernels/control/variant_values.h"

#include <google/protobuf/io/coded_stream.h>

#include <cstring>
#include <limits>
#include <set>

#include "graphrun/proto/tensor.pb.h"
#include "kernels/control/tensor_sequence.h"
#include "runtime/core/limit_errors.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// The metadata has varints for the number of unset elements, their indices, the dtype and the
// maximum size, and then the element shape as a message. The tensors are the other elements.
Status DecodeList(const proto::VariantTensorDataProto& stored, TensorList* list) {
  const Status malformed = errors::InvalidArgument("a stored TensorList is malformed");
  const std::string& metadata = stored.metadata();
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(metadata.data()),
                                               static_cast<int>(metadata.size()));
  uint64_t unset_count = 0;
  if (!input.ReadVarint64(&unset_count)) return malformed;
  std::set<uint64_t> unset;
  for (uint64_t i = 0, index = 0; i < unset_count; ++i) {
    if (!input.ReadVarint64(&index)) return malformed;
    unset.insert(index);
  }
  uint32_t dtype = 0;
  uint64_t max_size = 0;
  proto::TensorShapeProto shape;
  if (!input.ReadVarint32(&dtype) || !input.ReadVarint64(&max_size) ||
      !shape.ParseFromCodedStream(&input)) {
    return malformed;
  }
  *list = {.dtype = static_cast<DataType>(dtype),
           .size = stored.tensors_size() + std::ssize(unset),
           .max_size = static_cast<int64_t>(max_size)};
  TF_ASSIGN_OR_RETURN(list->element_shape, PartialShapeFromProto(shape));
  int64_t index = 0;
  for (const proto::TensorProto& tensor : stored.tensors()) {
    while (unset.contains(index)) ++index;
    TF_ASSIGN_OR_RETURN(Tensor element, TensorFromProto(tensor));
    TF_RETURN_IF_ERROR(list->Set(index++, std::move(element)));
  }
  return OkStatus();
}

int NestingOf(const Variant& variant) {
  if (const auto* list = variant.get<TensorList>()) return list->nesting;
  if (const auto* optional = variant.get<OptionalTensors>()) return optional->nesting;
  if (const auto* ragged = variant.get<RaggedTensor>()) return ragged->nesting;
  if (const auto* composite = variant.get<CompositeTensor>()) return composite->parts.nesting;
  if (const auto* map = variant.get<TensorMap>()) return map->nesting;
  return 0;
}

}  // namespace

StatusOr<int> NestingAround(const Tensor& tensor) {
  if (tensor.dtype() != DT_VARIANT) return 1;
  int inner = 0;
  for (const Variant& variant : tensor.values<Variant>())
    inner = std::max(inner, NestingOf(variant));
  if (inner < GetLimit(Limit::kNesting)) return inner + 1;
  return LimitExceeded(Limit::kNesting, "lists or other variants are nested too deeply");
}

std::optional<int32> IntegerIn(const Variant& variant) {
  if (const auto* number = variant.get<int32>()) return *number;
  const auto* stored = variant.get<proto::VariantTensorDataProto>();
  int32 number = 0;
  if (!stored || stored->type_name() != "int" || stored->metadata().size() != sizeof(number))
    return std::nullopt;
  std::memcpy(&number, stored->metadata().data(), sizeof(number));
  return number;
}

std::string DescribeVariant(const Variant& variant) {
  const auto describe = [](std::string_view type, std::string_view value) {
    return StrCat("Variant<type: ", type, " value: ", value, ">");
  };
  if (variant.is_empty()) return describe("empty", "[]");
  if (const auto number = IntegerIn(variant)) return describe("int", StrCat(*number));
  TensorList scratch;
  if (ListIn(variant, &scratch).ok()) return describe("tensorflow::TensorList", "TensorList");
  if (variant.get<RaggedTensor>()) return describe("RaggedTensorVariant", "?");
  if (variant.get<OptionalTensors>()) return describe("tensorflow::data::Optional", "?");
  const auto* stored = variant.get<proto::VariantTensorDataProto>();
  return describe(stored ? stored->type_name() : "unknown", "?");
}

Status TensorList::CheckHolds(DataType wanted) const {
  if (dtype == wanted) return OkStatus();
  return errors::InvalidArgument("the list holds ", dtype, ", not ", wanted);
}

Status TensorList::CheckIndex(int64_t index) const {
  if (index >= 0 && index < size) return OkStatus();
  return errors::InvalidArgument("index ", index, " is out of range for a list of ", size,
                                 " elements");
}

Status TensorList::Set(int64_t index, Tensor element) {
  if (index < 0 || index >= std::numeric_limits<int32>::max()) return CheckIndex(index);
  TF_RETURN_IF_ERROR(CheckHolds(element.dtype()));
  TF_RETURN_IF_ERROR(CheckElementShape(element_shape, element.shape()));
  TF_ASSIGN_OR_RETURN(const int needed, NestingAround(element));
  nesting = std::max(nesting, needed);
  elements[index] = std::move(element);
  size = std::max(size, index + 1);
  return OkStatus();
}

StatusOr<std::string> TensorMap::BytesOf(const Tensor& key) {
  std::string bytes = key.DebugString();
  if (DataTypeCanUseMemcpy(key.dtype())) return bytes.append(key.tensor_data());
  if (key.dtype() != DT_STRING) return errors::InvalidArgument("a key cannot be a tensor ", key);
  for (const tstring& text : key.values<tstring>()) bytes += StrCat(text.size(), ":", text);
  return bytes;
}

Status TensorMap::Set(Tensor key, Tensor value) {
  TF_ASSIGN_OR_RETURN(const std::string bytes, BytesOf(key));
  TF_ASSIGN_OR_RETURN(const int needed, NestingAround(value));
  nesting = std::max(nesting, needed);
  entries[bytes] = {std::move(key), std::move(value)};
  return OkStatus();
}

StatusOr<const TensorList*> ListIn(const Variant& variant, TensorList* scratch) {
  if (const auto* list = variant.get<TensorList>()) return list;
  const auto* stored = variant.get<proto::VariantTensorDataProto>();
  if (stored == nullptr || stored->type_name() != "tensorflow::TensorList") {
    return errors::InvalidArgument("the variant holds no list");
  }
  TF_RETURN_IF_ERROR(DecodeList(*stored, scratch));
  return scratch;
}

StatusOr<const TensorList*> InputList(const OpKernelContext& context, int index,
                                      TensorList* scratch) {
  const Tensor& input = context.input(index);
  if (input.NumElements() == 1) return ListIn(*input.data<Variant>(), scratch);
  return errors::InvalidArgument("expected one list, found a tensor ", input);
}

StatusOr<PartialTensorShape> SpelledShape(const Tensor& sizes) {
  const Dims values = IntegerValues(sizes);
  if (sizes.dims() == 0 && values.front() == -1) return PartialTensorShape();
  const auto is_valid = [](int64_t size) { return size >= kUnknownDim; };
  if (sizes.dims() == 1 && values.size() <= kMaxRank &&
      std::all_of(values.begin(), values.end(), is_valid)) {
    return PartialTensorShape(values);
  }
  return errors::InvalidArgument("an element shape is a vector of sizes or the scalar -1, found ",
                                 sizes, " with the values ",
                                 strings::StrJoin(DimsView(values).subspan(0, 8), ", "));
}

Status SetOutputToElement(OpKernelContext* context, int output, const TensorList& list,
                          int64_t index, const Tensor& spelled_shape) {
  TF_RETURN_IF_ERROR(list.CheckHolds(context->expected_output_dtype(output)));
  TF_RETURN_IF_ERROR(list.CheckIndex(index));
  TF_ASSIGN_OR_RETURN(PartialTensorShape shape, SpelledShape(spelled_shape));
  if (const Tensor* element = list.Find(index)) {
    context->set_output(output, *element);
    return CheckElementShape(shape, element->shape());
  }
  TF_RETURN_IF_ERROR(MergeElementShape(list.element_shape, &shape));
  if (!shape.IsFullyDefined()) {
    for (const auto& [other_index, other] : list.elements) {
      TF_RETURN_IF_ERROR(MergeElementShape(other.shape(), &shape));
    }
  }
  TF_ASSIGN_OR_RETURN(const TensorShape known, KnownElementShape(shape));
  return AllocateZeros(StepOf(context).buffer_pool(), list.dtype, known,
                       context->mutable_output(output));
}

}  // namespace graphrun
