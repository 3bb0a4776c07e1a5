#include "runtime/io/checkpoint/crc32c.h"

#include <isa-l/crc.h>

#include <algorithm>

namespace graphrun {
namespace {

// ISA-L takes the length as an int, and leaves the inversions to its caller.
uint32_t ExtendCrc(decltype(crc32_iscsi)* extend, std::string_view bytes, uint32_t before) {
  constexpr size_t kMaxPiece = size_t{1} << 30;
  uint32_t crc = ~before;
  while (!bytes.empty()) {
    const int size = static_cast<int>(std::min(bytes.size(), kMaxPiece));
    crc = extend(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), size, crc);
    bytes.remove_prefix(size);
  }
  return ~crc;
}

}  // namespace

uint32_t Crc32c(std::string_view bytes, uint32_t before) {
  return ExtendCrc(crc32_iscsi, bytes, before);
}

uint32_t PortableCrc32c(std::string_view bytes, uint32_t before) {
  return ExtendCrc(crc32_iscsi_base, bytes, before);
}

}  // namespace graphrun
