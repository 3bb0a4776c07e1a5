// Reads WAV files of 16-bit PCM. After "RIFF", a size and "WAVE" come chunks: a tag of four
// letters, a size and that many bytes, padded to an even number. Numbers are little-endian.
#ifndef GRAPHRUN_RUNTIME_IO_WAV_H_
#define GRAPHRUN_RUNTIME_IO_WAV_H_

#include <cstdint>
#include <string_view>

#include "runtime/core/status.h"
#include "runtime/io/little_endian.h"

namespace graphrun {

// It points into the file.
struct Wav {
  static constexpr size_t kChunkHeaderSize = 8;
  static constexpr int64_t kFormatSize = 16;
  static constexpr int64_t kPcmFormat = 1;
  static constexpr int64_t kSampleSize = 2;
  static constexpr float kFullScale = 32768;

  int64_t Frames() const { return std::ssize(data) / (channels * kSampleSize); }

  // From -1 to 1.
  float Sample(int64_t frame, int64_t channel) const {
    const auto level = LoadFixed<int16_t>(&data[(frame * channels + channel) * kSampleSize]);
    return static_cast<float>(level) / kFullScale;
  }

  int64_t channels = 0;
  int64_t sample_rate = 0;
  std::string_view data;
};

// By the first bytes.
bool IsWav(std::string_view file);

StatusOr<Wav> ParseWav(std::string_view file);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_WAV_H_
