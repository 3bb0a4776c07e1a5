#include "runtime/io/checkpoint/crc32c.h"

#include <array>

#include "runtime/io/little_endian.h"

namespace graphrun {
namespace {

// kTables[k][b] is the remainder of the byte b followed by k zero bytes.
constexpr auto kTables = [] {
  constexpr uint32_t kPolynomial = 0x82f63b78;
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * kPolynomial);
      table[byte] = crc;
    }
  }
  return tables;
}();

#ifdef __x86_64__
[[gnu::target("sse4.2")]] uint32_t HardwareCrc32c(std::string_view bytes, uint32_t before) {
  uint64_t crc = ~before;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    crc = __builtin_ia32_crc32di(crc, LoadFixed<uint64_t>(bytes.data()));
  }
  return PortableCrc32c(bytes, ~static_cast<uint32_t>(crc));
}
#endif

}  // namespace

uint32_t PortableCrc32c(std::string_view bytes, uint32_t before) {
  uint32_t crc = ~before;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const uint64_t word = LoadFixed<uint64_t>(bytes.data()) ^ crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= kTables[7 - i][(word >> (8 * i)) & 0xff];
  }
  for (const char byte : bytes) crc = (crc >> 8) ^ kTables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

uint32_t Crc32c(std::string_view bytes, uint32_t before) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) return HardwareCrc32c(bytes, before);
#endif
  return PortableCrc32c(bytes, before);
}

}  // namespace graphrun
