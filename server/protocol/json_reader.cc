#include "server/protocol/json_reader.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>

#include <Eigen/Core>
#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"

namespace graphrun::server {
namespace {

// Stands between the parser and the document, to limit the depth. It also converts the numbers,
// which RapidJSON would round wrongly.
class DocumentBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, DocumentBuilder> {
 public:
  explicit DocumentBuilder(rapidjson::Document& document) : document_(document) {}

  bool is_too_deep() const { return depth_ > kMaxJsonDepth; }

  bool Null() { return document_.Null(); }
  bool Bool(bool value) { return document_.Bool(value); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return document_.String(text, size, true);
  }
  bool StartObject() { return ++depth_ <= kMaxJsonDepth && document_.StartObject(); }
  bool StartArray() { return ++depth_ <= kMaxJsonDepth && document_.StartArray(); }
  bool EndObject(rapidjson::SizeType size) { return --depth_ >= 0 && document_.EndObject(size); }
  bool EndArray(rapidjson::SizeType size) { return --depth_ >= 0 && document_.EndArray(size); }

  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (int64_t value = 0; Reads(text, size, value)) return document_.Int64(value);
    if (uint64_t value = 0; Reads(text, size, value)) return document_.Uint64(value);
    double value = 0;
    return (Reads(text, size, value) || absl::SimpleAtod({text, size}, &value)) &&
           document_.Double(value);
  }

 private:
  template <typename T>
  static bool Reads(const char* text, size_t size, T& value) {
    return std::from_chars(text, text + size, value) == std::from_chars_result{text + size, {}};
  }

  rapidjson::Document& document_;
  int depth_ = 0;
};

// For messages.
std::string KindOf(const Json& value) {
  if (value.IsInt64()) return StrCat("the number ", value.GetInt64());
  if (value.IsNumber()) return StrCat("the number ", value.GetDouble());
  if (value.IsArray()) return StrCat("a list of ", value.Size());
  if (value.IsString()) return "a string";
  if (value.IsBool()) return "a bool";
  return value.IsNull() ? "null" : "an object";
}

bool IsBase64(const Json& value) {
  if (!value.IsObject() || value.MemberCount() != 1) return false;
  return TextOf(value.MemberBegin()->name) == "b64" && value.MemberBegin()->value.IsString();
}

bool ReadElement(const Json& value, tstring* element) {
  if (value.IsString()) *element = TextOf(value);
  if (!IsBase64(value)) return value.IsString();
  const std::string_view encoded = TextOf(value.MemberBegin()->value);
  return absl::Base64Unescape({encoded.data(), encoded.size()}, element);
}

bool ReadElement(const Json& value, bool* element) {
  if (value.IsBool()) *element = value.GetBool();
  return value.IsBool();
}

template <typename T>
bool ReadElement(const Json& value, T* element) {
  if constexpr (std::is_integral_v<T>) {
    if (value.IsInt64() && std::in_range<T>(value.GetInt64())) {
      *element = static_cast<T>(value.GetInt64());
    } else if (value.IsUint64() && std::in_range<T>(value.GetUint64())) {
      *element = static_cast<T>(value.GetUint64());
    } else {
      return false;
    }
  } else {
    if (!value.IsNumber()) return false;
    *element = static_cast<T>(value.GetDouble());
  }
  return true;
}

Status WrongElement(const Json& value, DataType dtype) {
  if (dtype == DT_STRING && IsBase64(value)) return errors::InvalidArgument("b64 is no base 64");
  return errors::InvalidArgument("expected ", DataTypePythonName(dtype), ", found ", KindOf(value));
}

// By the first element of each list.
Dims SizesOf(const Json& value) {
  Dims sizes;
  for (const Json* part = &value; part->IsArray(); part = part->Begin()) {
    sizes.push_back(part->Size());
    if (part->Empty()) break;
  }
  return sizes;
}

// This comes before the tensor is allocated, whose size the first elements alone would decide.
Status CheckSizes(const Json& value, DimsView sizes) {
  if (sizes.empty() ? value.IsArray() : !value.IsArray() || value.Size() != sizes[0]) {
    return errors::InvalidArgument("its lists differ in shape: expected ",
                                   sizes.empty() ? "an element" : StrCat("a list of ", sizes[0]),
                                   ", found ", KindOf(value));
  }
  if (sizes.empty()) return OkStatus();
  for (const Json& part : value.GetArray()) {
    if (sizes.size() > 1 || part.IsArray()) TF_RETURN_IF_ERROR(CheckSizes(part, sizes.subspan(1)));
  }
  return OkStatus();
}

// Returns the value that does not fit, or null.
template <typename T>
const Json* ReadElements(const Json& value, T*& next) {
  if (!value.IsArray()) return ReadElement(value, next++) ? nullptr : &value;
  for (const Json& part : value.GetArray()) {
    if (const Json* wrong = ReadElements(part, next)) return wrong;
  }
  return nullptr;
}

template <typename T, typename... Others>
Status FillTensor(absl::Span<const Json* const> rows, Tensor& tensor) {
  if (tensor.dtype() == DataTypeToEnum<T>::value) {
    T* next = tensor.data<T>();
    for (const Json* row : rows) {
      if (const Json* wrong = ReadElements(*row, next)) return WrongElement(*wrong, tensor.dtype());
    }
    return OkStatus();
  }
  if constexpr (sizeof...(Others) > 0) return FillTensor<Others...>(rows, tensor);
  return errors::Unimplemented("JSON cannot hold ", tensor.dtype(), "; use gRPC");
}

Status AddToFeature(const Json& value, serving::Example::Feature* feature) {
  if (value.IsString() || IsBase64(value)) {
    if (ReadElement(value, feature->mutable_bytes_list()->add_value())) return OkStatus();
    return WrongElement(value, DT_STRING);
  }
  if (value.IsDouble() || (value.IsNumber() && feature->has_float_list())) {
    feature->mutable_float_list()->add_value(static_cast<float>(value.GetDouble()));
  } else if (value.IsBool() || value.IsInt64()) {
    feature->mutable_int64_list()->add_value(value.IsBool() ? value.GetBool() : value.GetInt64());
  } else {
    return errors::InvalidArgument("it cannot hold ", KindOf(value));
  }
  return OkStatus();
}

Status FillFeature(const Json& value, serving::Example::Feature* feature) {
  if (!value.IsArray()) return AddToFeature(value, feature);
  // JavaScript writes [1.0, 2.5] as [1, 2.5].
  if (std::any_of(value.Begin(), value.End(), std::mem_fn(&Json::IsDouble)))
    feature->mutable_float_list();
  for (const Json& element : value.GetArray()) {
    const auto kind = feature->kind_case();
    TF_RETURN_IF_ERROR(AddToFeature(element, feature));
    if (kind != serving::Example::Feature::KIND_NOT_SET && kind != feature->kind_case())
      return errors::InvalidArgument("its values are of different types");
  }
  return OkStatus();
}

}  // namespace

Status ParseJson(std::string_view text, rapidjson::Document* document) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  rapidjson::EncodedInputStream<rapidjson::UTF8<>, rapidjson::MemoryStream> stream(bytes);
  DocumentBuilder builder(*document);
  rapidjson::ParseResult result;
  auto parse = [&](rapidjson::Document&) {
    constexpr int kFlags = rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
    result = rapidjson::Reader().Parse<kFlags>(stream, builder);
    return !result.IsError();
  };
  document->Populate(parse);
  if (builder.is_too_deep())
    return errors::InvalidArgument("the JSON is nested more than ", kMaxJsonDepth, " deep");
  if (!result.IsError()) return OkStatus();
  return errors::InvalidArgument("JSON Parse error at offset ", result.Offset(), ": ",
                                 rapidjson::GetParseError_En(result.Code()));
}

bool HasMembers(const Json& value) { return value.IsObject() && !IsBase64(value); }

const Json* MemberOf(const Json& object, std::string_view key) {
  for (const auto& member : object.GetObject()) {
    if (TextOf(member.name) == key) return &member.value;
  }
  return nullptr;
}

StatusOr<Tensor> TensorFromJson(const Json& value, DataType dtype) {
  TF_ASSIGN_OR_RETURN(const Tensor rows, TensorFromJsonRows({&value}, dtype));
  return rows.SubSlice(0);
}

StatusOr<Tensor> TensorFromJsonRows(absl::Span<const Json* const> rows, DataType dtype) {
  Dims sizes = SizesOf(*rows.front());
  for (const Json* row : rows) TF_RETURN_IF_ERROR(CheckSizes(*row, sizes));
  sizes.insert(sizes.begin(), std::ssize(rows));
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(dtype, TensorShape(sizes)));
  TF_RETURN_IF_ERROR(FillTensor<float, double, half, bfloat16, int8, int16, int32, int64, uint8,
                                uint16, uint32, uint64, bool, tstring>(rows, tensor));
  return tensor;
}

StatusOr<serving::Example> ExampleFromJson(const Json& object) {
  if (!object.IsObject())
    return errors::InvalidArgument("an example is an object, but found ", KindOf(object));
  serving::Example example;
  for (const auto& member : object.GetObject()) {
    serving::Example::Entry* const entry = example.mutable_features()->add_feature();
    entry->set_key(std::string(TextOf(member.name)));
    TF_RETURN_IF_ERROR(errors::WithContext(FillFeature(member.value, entry->mutable_value()),
                                           "the feature '", entry->key(), "'"));
  }
  return example;
}

}  // namespace graphrun::server
