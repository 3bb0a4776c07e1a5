#include "runtime/core/tensor_proto.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "graphrun/proto/tensor.pb.h"
#include "runtime/core/opaque_types.h"

namespace graphrun {
namespace {

static_assert(std::endian::native == std::endian::little, "tensor_content is little-endian");

// Fills `tensor` with `value_at(0)`, ..., `value_at(available - 1)`, repeating the last value if
// they are too few.
template <typename T, typename ValueAt>
void Fill(Tensor* tensor, int64_t available, ValueAt value_at) {
  T* const out = static_cast<T*>(tensor->data());
  const int64_t count = tensor->NumElements();
  const int64_t given = std::min(count, available);
  for (int64_t i = 0; i < given; ++i) out[i] = static_cast<T>(value_at(i));
  std::fill(out + given, out + count, given > 0 ? out[given - 1] : T());
}

template <typename T, typename List>
void FillFromList(Tensor* tensor, const List& list) {
  Fill<T>(tensor, list.size(), [&list](int64_t i) { return list[i]; });
}

template <typename T, typename List>
void FillFromPairs(Tensor* tensor, const List& parts) {
  Fill<T>(tensor, parts.size() / 2,
          [&parts](int64_t i) { return T(parts[2 * i], parts[2 * i + 1]); });
}

ResourceHandle HandleFromProto(const proto::ResourceHandleProto& handle) {
  return {handle.container(), handle.name()};
}

// What a variant holds is decoded by the ops that know its type.
Variant VariantFromProto(const proto::VariantTensorDataProto& data) {
  return data.type_name().empty() ? Variant() : Variant(data);
}

void FillFromTypedField(const proto::TensorProto& from, Tensor* tensor) {
  switch (tensor->dtype()) {
    case DT_FLOAT:
      return FillFromList<float>(tensor, from.float_val());
    case DT_DOUBLE:
      return FillFromList<double>(tensor, from.double_val());
    case DT_HALF:
    case DT_BFLOAT16:
      return FillFromList<uint16>(tensor, from.half_val());
    case DT_COMPLEX64:
      return FillFromPairs<complex64>(tensor, from.scomplex_val());
    case DT_COMPLEX128:
      return FillFromPairs<complex128>(tensor, from.dcomplex_val());
    case DT_BOOL:
      return FillFromList<bool>(tensor, from.bool_val());
    case DT_INT16:
    case DT_UINT16:
    case DT_QINT16:
    case DT_QUINT16:
      return FillFromList<uint16>(tensor, from.int_val());
    case DT_INT32:
    case DT_QINT32:
      return FillFromList<int32>(tensor, from.int_val());
    case DT_INT64:
      return FillFromList<int64>(tensor, from.int64_val());
    case DT_UINT32:
      return FillFromList<uint32>(tensor, from.uint32_val());
    case DT_UINT64:
      return FillFromList<uint64>(tensor, from.uint64_val());
    case DT_STRING:
      return FillFromList<tstring>(tensor, from.string_val());
    case DT_RESOURCE:
      return Fill<ResourceHandle>(tensor, from.resource_handle_val_size(), [&from](int i) {
        return HandleFromProto(from.resource_handle_val(i));
      });
    case DT_VARIANT:
      return Fill<Variant>(tensor, from.variant_val_size(),
                           [&from](int i) { return VariantFromProto(from.variant_val(i)); });
    default:  // The types of one byte.
      if (DataTypeIsFloating(tensor->dtype()))
        return FillFromList<uint8>(tensor, from.float8_val());
      return FillFromList<uint8>(tensor, from.int_val());
  }
}

// Objects are stored as the varint lengths of all elements, followed by all their bytes.
StatusOr<std::vector<std::string_view>> SplitObjects(std::string_view content, int64_t count) {
  const auto malformed = [count] {
    return errors::InvalidArgument("the tensor's content does not hold ", count, " elements");
  };
  if (count > static_cast<int64_t>(content.size())) return malformed();
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(content.data()),
                                               static_cast<int>(content.size()));
  std::vector<uint32_t> lengths(count);
  for (uint32_t& length : lengths) {
    if (!input.ReadVarint32(&length)) return malformed();
  }
  content.remove_prefix(input.CurrentPosition());
  std::vector<std::string_view> pieces;
  for (const uint32_t length : lengths) {
    if (length > content.size()) return malformed();
    pieces.push_back(content.substr(0, length));
    content.remove_prefix(length);
  }
  if (!content.empty()) return malformed();
  return pieces;
}

template <typename Message, typename Element>
Status ParseElements(absl::Span<const std::string_view> pieces, Element (*convert)(const Message&),
                     Tensor* tensor) {
  Element* out = tensor->data<Element>();
  for (const std::string_view piece : pieces) {
    Message message;
    if (!message.ParseFromArray(piece.data(), static_cast<int>(piece.size()))) {
      return errors::InvalidArgument("an element of a tensor ", *tensor, " is malformed");
    }
    *out++ = convert(message);
  }
  return OkStatus();
}

StatusOr<Tensor> ObjectsFromContent(DataType dtype, const TensorShape& shape,
                                    std::string_view content) {
  TF_ASSIGN_OR_RETURN(const auto pieces, SplitObjects(content, shape.num_elements()));
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(dtype, shape));
  if (dtype == DT_STRING) {
    std::copy(pieces.begin(), pieces.end(), tensor.data<tstring>());
  } else if (dtype == DT_RESOURCE) {
    TF_RETURN_IF_ERROR(ParseElements(pieces, HandleFromProto, &tensor));
  } else {
    TF_RETURN_IF_ERROR(ParseElements(pieces, VariantFromProto, &tensor));
  }
  return tensor;
}

}  // namespace

StatusOr<PartialTensorShape> PartialShapeFromProto(const proto::TensorShapeProto& shape) {
  if (shape.unknown_rank()) {
    if (shape.dim_size() == 0) return PartialTensorShape();
    return errors::InvalidArgument("a shape of unknown rank cannot have dimensions");
  }
  Dims sizes;
  Dims known_sizes;
  for (const proto::TensorShapeProto::Dim& dim : shape.dim()) {
    sizes.push_back(dim.size());
    known_sizes.push_back(dim.size() == kUnknownDim ? 1 : dim.size());
  }
  TF_RETURN_IF_ERROR(TensorShape(known_sizes).Validate());
  return PartialTensorShape(sizes);
}

StatusOr<TensorShape> ShapeFromProto(const proto::TensorShapeProto& shape) {
  TF_ASSIGN_OR_RETURN(const PartialTensorShape partial, PartialShapeFromProto(shape));
  TensorShape known;
  if (partial.AsTensorShape(&known)) return known;
  return errors::InvalidArgument("a tensor needs a fully defined shape, found ", partial);
}

StatusOr<Tensor> TensorFromProto(const proto::TensorProto& tensor) {
  const auto dtype = static_cast<DataType>(tensor.dtype());
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(tensor.tensor_shape()));
  if (!tensor.tensor_content().empty()) {
    return TensorFromContent(dtype, shape, tensor.tensor_content());
  }
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(dtype, shape));
  FillFromTypedField(tensor, &result);
  return result;
}

StatusOr<Tensor> TensorFromContent(DataType dtype, const TensorShape& shape,
                                   std::string_view content, std::shared_ptr<const void> owner) {
  TF_ASSIGN_OR_RETURN(const size_t bytes, Tensor::ByteSize(dtype, shape));
  if (bytes == 0) return Tensor::Allocate(dtype, shape);
  if (!DataTypeCanUseMemcpy(dtype)) return ObjectsFromContent(dtype, shape, content);
  if (content.size() != bytes) {
    return errors::InvalidArgument("a tensor ", dtype, shape, " takes ", bytes,
                                   " bytes, but its content has ", content.size());
  }
  const bool is_aligned = reinterpret_cast<uintptr_t>(content.data()) % DataTypeSize(dtype) == 0;
  if (owner != nullptr && is_aligned && dtype != DT_BOOL) {
    return Tensor::Borrow(dtype, shape, content.data(), std::move(owner));
  }
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(dtype, shape));
  if (dtype == DT_BOOL) {  // A bool must be 0 or 1, whatever the file holds.
    FillFromList<bool>(&result, content);
  } else {
    std::memcpy(result.data(), content.data(), bytes);
  }
  return result;
}

}  // namespace graphrun
