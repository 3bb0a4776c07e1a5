#include "server/protocol/json_writer.h"

#include <fmt/compile.h>
#include <rapidjson/memorystream.h>

#include <Eigen/Core>
#include <algorithm>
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

constexpr size_t kMaxDecimalBytes = 32;

// Returns the end. Large replies spend their time here, and fmt is twice as fast as std::to_chars.
template <typename T>
char* WriteDecimal(T number, char* out) {
  const auto value =
      static_cast<std::conditional_t<std::is_same_v<T, double>, double, float>>(number);
  if (!std::isfinite(value)) {
    const std::string_view word = std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    return std::ranges::copy(word, out).out;
  }
  char* const end = fmt::format_to(out, FMT_COMPILE("{}"), value);
  const bool looks_whole = std::none_of(out, end, [](char c) { return c == '.' || c == 'e'; });
  return looks_whole ? std::copy_n(".0", 2, end) : end;
}

template <typename T>
constexpr bool kIsDecimal = !std::is_integral_v<T> && !std::is_same_v<T, tstring>;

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
    char text[kMaxDecimalBytes];
    writer_.RawValue(text, WriteDecimal(value, text) - text, rapidjson::kNumberType);
  }
}

void JsonWriter::Float(float value) { Element(value, false); }

template <typename T>
void JsonWriter::Lists(const T*& next, DimsView sizes, bool are_bytes) {
  if (sizes.empty()) return Element(*next++, are_bytes);
  List([&] {
    for (int64_t i = 0; i < sizes[0]; ++i) {
      if constexpr (kIsDecimal<T>) {
        if (sizes.size() == 1) {  // Straight into the buffer, past the writer's bookkeeping.
          char* const start = buffer_.Push(kMaxDecimalBytes);
          *start = ',';
          buffer_.Pop(start + kMaxDecimalBytes - WriteDecimal(*next++, start + (i > 0 ? 1 : 0)));
          continue;
        }
      }
      Lists(next, sizes.subspan(1), are_bytes);
    }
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
