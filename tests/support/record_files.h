// Makes the contents of files of records.
#ifndef GRAPHRUN_TESTS_SUPPORT_RECORD_FILES_H_
#define GRAPHRUN_TESTS_SUPPORT_RECORD_FILES_H_

#include <algorithm>
#include <string>

#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/little_endian.h"

namespace graphrun::test {

inline std::string WithChecksum(const std::string& bytes) {
  return bytes + FixedBytes(MaskCrc(Crc32c(bytes)));
}

inline std::string TfRecord(const std::string& bytes) {
  return WithChecksum(FixedBytes<uint64_t>(bytes.size())) + WithChecksum(bytes);
}

// The format of RFC 1950, with blocks that are stored as they are.
inline std::string ZlibStream(std::string_view bytes) {
  constexpr uint32_t kAdlerModulus = 65521;
  uint32_t low = 1;
  uint32_t high = 0;
  for (const char c : bytes) {
    low = (low + static_cast<uint8_t>(c)) % kAdlerModulus;
    high = (high + low) % kAdlerModulus;
  }
  std::string stream = "\x78\x01";
  do {
    const auto size = static_cast<uint16_t>(std::min<size_t>(bytes.size(), UINT16_MAX));
    stream += size == bytes.size() ? '\1' : '\0';
    stream += FixedBytes(size) + FixedBytes<uint16_t>(~size);
    stream += bytes.substr(0, size);
    bytes.remove_prefix(size);
  } while (!bytes.empty());
  return stream + FixedBytes(__builtin_bswap32(high << 16 | low));
}

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_RECORD_FILES_H_
