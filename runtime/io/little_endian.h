// The little-endian integers of binary files, of fixed or of variable length.
#ifndef GRAPHRUN_RUNTIME_IO_LITTLE_ENDIAN_H_
#define GRAPHRUN_RUNTIME_IO_LITTLE_ENDIAN_H_

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace graphrun {

static_assert(std::endian::native == std::endian::little);

template <typename Int>
Int LoadFixed(const char* bytes) {
  Int value = 0;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

template <typename Int>
std::string FixedBytes(Int value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

inline void AppendVarint(uint64_t value, std::string* out) {
  for (; value >= 0x80; value >>= 7) out->push_back(static_cast<char>(value | 0x80));
  out->push_back(static_cast<char>(value));
}

// Absent where `bytes` do not start with a whole one.
inline std::optional<uint64_t> TakeVarint(std::string_view* bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes->empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes->front());
    bytes->remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_LITTLE_ENDIAN_H_
