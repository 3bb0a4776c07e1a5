// Writes the JSON of replies.
#ifndef GRAPHRUN_SERVER_PROTOCOL_JSON_WRITER_H_
#define GRAPHRUN_SERVER_PROTOCOL_JSON_WRITER_H_

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <string>
#include <string_view>

#include "graphrun.h"

namespace graphrun::server {

// Whatever it is given, the text is valid UTF-8.
class JsonWriter {
 public:
  // Writes an object or a list, whose contents `fill` writes.
  template <typename Fill>
  void Object(Fill fill) {
    writer_.StartObject();
    fill();
    writer_.EndObject();
  }
  template <typename Fill>
  void List(Fill fill) {
    writer_.StartArray();
    fill();
    writer_.EndArray();
  }

  JsonWriter& Key(std::string_view key) {
    String(key);
    return *this;
  }

  // Bytes that are no UTF-8 are written as C escapes them.
  void String(std::string_view text);
  void Bool(bool value) { writer_.Bool(value); }

  // With the fewest digits that give it back, but always with a point or an exponent. NaN and
  // Infinity are those words.
  void Float(float value);

  // Whether Elements can write it.
  static Status CheckWritable(const Tensor& tensor);

  // As nested lists. A string is {"b64": "..."} if it is no UTF-8, or with `are_bytes`.
  void Elements(const Tensor& tensor, bool are_bytes);

  std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  template <typename T>
  void Element(const T& value, bool are_bytes);
  template <typename T>
  void Lists(const T*& next, DimsView sizes, bool are_bytes);
  template <typename T, typename... Others>
  void ElementsOfAny(const Tensor& tensor, bool are_bytes);

  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

// {"error": "..."}
std::string ErrorJson(const Status& status);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_JSON_WRITER_H_
