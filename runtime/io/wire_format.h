// Walks the fields of an encoded protocol buffer without copying them.
#ifndef GRAPHRUN_RUNTIME_IO_WIRE_FORMAT_H_
#define GRAPHRUN_RUNTIME_IO_WIRE_FORMAT_H_

#include <optional>
#include <string_view>

namespace graphrun {

struct WireField {
  int number = 0;
  std::optional<std::string_view> payload;  // Of a string or message; absent for a number.
};

// Takes the first field off `bytes`. Absent where they do not start with a whole field.
std::optional<WireField> TakeField(std::string_view* bytes);

// Takes every payload that starts with a whole field for a message.
bool IsNestedDeeperThan(std::string_view bytes, size_t depth);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_WIRE_FORMAT_H_
