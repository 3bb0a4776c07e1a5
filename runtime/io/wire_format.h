// Walks the fields of an encoded protocol buffer without copying them.
#ifndef GRAPHRUN_RUNTIME_IO_WIRE_FORMAT_H_
#define GRAPHRUN_RUNTIME_IO_WIRE_FORMAT_H_

#include <optional>
#include <string_view>

namespace graphrun {

// The start of a field: its tag, and a length or a varint.
struct WireHeader {
  int number = 0;
  bool has_payload = false;
  size_t size = 0;
  size_t following = 0;  // The bytes of the field after these.
};

inline constexpr size_t kLongestWireHeader = 15;

// `start` is the beginning of `available` bytes. Absent where those do not start with a whole
// field.
std::optional<WireHeader> ParseWireHeader(std::string_view start, size_t available);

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
