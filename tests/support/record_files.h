// Makes the contents of files of records, and of samples.
#ifndef GRAPHRUN_TESTS_SUPPORT_RECORD_FILES_H_
#define GRAPHRUN_TESTS_SUPPORT_RECORD_FILES_H_

#include <algorithm>
#include <string>
#include <vector>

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

// At 8000 Hz. The channels of each frame follow each other.
inline std::string WavFile(uint16_t channels, const std::vector<int16_t>& samples) {
  const auto chunk = [](const char* tag, const std::string& body) {
    return tag + FixedBytes<uint32_t>(body.size()) + body;
  };
  std::string data;
  for (const int16_t sample : samples) data += FixedBytes(sample);
  const std::string format = FixedBytes<uint16_t>(1) + FixedBytes(channels) +
                             FixedBytes<uint32_t>(8000) + FixedBytes<uint32_t>(16000 * channels) +
                             FixedBytes<uint16_t>(2 * channels) + FixedBytes<uint16_t>(16);
  return chunk("RIFF", "WAVE" + chunk("fmt ", format) + chunk("data", data));
}

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_RECORD_FILES_H_
