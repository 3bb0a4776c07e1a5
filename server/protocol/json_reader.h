// Reads the JSON of requests: tensors as nested lists, and Examples as objects.
#ifndef GRAPHRUN_SERVER_PROTOCOL_JSON_READER_H_
#define GRAPHRUN_SERVER_PROTOCOL_JSON_READER_H_

#include <rapidjson/document.h>

#include <string_view>

#include "graphrun.h"
#include "graphrun/server/api.pb.h"

namespace graphrun::server {

inline constexpr int kMaxJsonDepth = 64;

using Json = rapidjson::Value;

// Besides JSON it takes NaN, Infinity and -Infinity.
Status ParseJson(std::string_view text, rapidjson::Document* document);

inline std::string_view TextOf(const Json& string) {
  return {string.GetString(), string.GetStringLength()};
}

// An object, other than the {"b64": "..."} that stands for a string.
bool HasMembers(const Json& value);

// Null if the object has no such member.
const Json* MemberOf(const Json& object, std::string_view key);

StatusOr<Tensor> TensorFromJson(const Json& value, DataType dtype);

// Stacks values of one shape along a new first axis.
StatusOr<Tensor> TensorFromJsonRows(absl::Span<const Json* const> rows, DataType dtype);

// Numbers are floats if they are written with a point or an exponent, and otherwise integers.
StatusOr<serving::Example> ExampleFromJson(const Json& object);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_JSON_READER_H_
