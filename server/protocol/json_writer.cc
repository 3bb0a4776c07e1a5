#include "server/protocol/json_writer.h"

#include <rapidjson/memorystream.h>

#include <Eigen/Core>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/escaping.h"

namespace graphrun::server {
namespace {

bool IsUtf8(std::string_view text) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  unsigned code_point = 0;
  while (bytes.Tell() < text.size()) {
    if (!rapidjson::UTF8<>::Decode(bytes, &code_point)) return false;
  }
  return true;
}

template <typename T>
std::string_view Decimal(T value, absl::Span<char> room) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  char* end = std::to_chars(room.begin(), room.end(), value).ptr;
  if (std::none_of(room.begin(), end, [](char c) { return c == '.' || c == 'e'; }))
    end = std::copy_n(".0", 2, end);
  return {room.begin(), end};
}

}  // namespace

void JsonWriter::String(std::string_view text) {
  if (!IsUtf8(text)) return String(absl::CHexEscape({text.data(), text.size()}));
  writer_.String(text.empty() ? "" : text.data(), text.size());
}

template <typename T>
void JsonWriter::Element(const T& value, bool are_bytes) {
  if constexpr (std::is_same_v<T, tstring>) {
    if (!are_bytes && IsUtf8(value)) return String(value);
    Object([&] { Key("b64").String(absl::Base64Escape(value)); });
  } else if constexpr (std::is_same_v<T, bool>) {
    Bool(value);
  } else if constexpr (std::is_same_v<T, uint64>) {
    writer_.Uint64(value);
  } else if constexpr (std::is_integral_v<T>) {
    writer_.Int64(value);
  } else {
    using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
    char room[40];
    const std::string_view text = Decimal(static_cast<Wide>(value), absl::MakeSpan(room));
    writer_.RawValue(text.data(), text.size(), rapidjson::kNumberType);
  }
}

void JsonWriter::Float(float value) { Element(value, false); }

template <typename T>
void JsonWriter::Lists(const T*& next, DimsView sizes, bool are_bytes) {
  if (sizes.empty()) return Element(*next++, are_bytes);
  List([&] {
    for (int64_t i = 0; i < sizes[0]; ++i) Lists(next, sizes.subspan(1), are_bytes);
  });
}

template <typename T, typename... Others>
void JsonWriter::ElementsOfAny(const Tensor& tensor, bool are_bytes) {
  if (tensor.dtype() == DataTypeToEnum<T>::value) {
    const T* next = tensor.data<T>();
    return Lists(next, tensor.shape().dim_sizes(), are_bytes);
  }
  if constexpr (sizeof...(Others) > 0) ElementsOfAny<Others...>(tensor, are_bytes);
}

Status JsonWriter::CheckWritable(const Tensor& tensor) {
  constexpr DataType kWritable[] = {DT_FLOAT,  DT_DOUBLE, DT_HALF,  DT_BFLOAT16, DT_INT8,
                                    DT_INT16,  DT_INT32,  DT_INT64, DT_UINT8,    DT_UINT16,
                                    DT_UINT32, DT_UINT64, DT_BOOL,  DT_STRING};
  if (std::ranges::count(kWritable, tensor.dtype()) == 0)
    return errors::Unimplemented("JSON cannot hold ", tensor.dtype(), "; use gRPC");
  // A tensor without elements can still have any number of empty lists.
  constexpr double kMaxValues = 1 << 26;
  double values = 1;
  for (const int64_t size : tensor.shape().dim_sizes()) {
    values *= static_cast<double>(size);
    if (values > kMaxValues)
      return errors::ResourceExhausted(tensor, " is too large for JSON; use gRPC");
  }
  return OkStatus();
}

void JsonWriter::Elements(const Tensor& tensor, bool are_bytes) {
  ElementsOfAny<float, double, half, bfloat16, int8, int16, int32, int64, uint8, uint16, uint32,
                uint64, bool, tstring>(tensor, are_bytes);
}

std::string ErrorJson(const Status& status) {
  JsonWriter json;
  json.Object([&] { json.Key("error").String(status.message()); });
  return json.text();
}

}  // namespace graphrun::server
