#include "runtime/io/wav.h"

namespace graphrun {
namespace {

constexpr size_t kFileHeaderSize = 12;

int64_t ReadNumber(std::string_view bytes, size_t offset, int size) {
  int64_t number = 0;
  for (int i = size - 1; i >= 0; --i)
    number = number << 8 | static_cast<uint8_t>(bytes[offset + i]);
  return number;
}

StatusOr<std::string_view> FindChunk(std::string_view file, std::string_view tag) {
  for (size_t offset = kFileHeaderSize; offset + Wav::kChunkHeaderSize <= file.size();) {
    const auto size = static_cast<size_t>(ReadNumber(file, offset + 4, 4));
    const std::string_view body = file.substr(offset + Wav::kChunkHeaderSize, size);
    if (body.size() < size) {
      return errors::InvalidArgument("the WAV file is cut short: a chunk has ", body.size(),
                                     " of its ", size, " bytes");
    }
    if (file.substr(offset, 4) == tag) return body;
    offset += Wav::kChunkHeaderSize + size + size % 2;
  }
  return errors::InvalidArgument("the WAV file has no '", tag, "' chunk");
}

}  // namespace

bool IsWav(std::string_view file) {
  return file.size() >= kFileHeaderSize && file.starts_with("RIFF") && file.substr(8, 4) == "WAVE";
}

StatusOr<Wav> ParseWav(std::string_view file) {
  if (!IsWav(file)) {
    return errors::InvalidArgument("contents are not a WAV file");
  }
  TF_ASSIGN_OR_RETURN(const std::string_view format, FindChunk(file, "fmt "));
  if (std::ssize(format) < Wav::kFormatSize)
    return errors::InvalidArgument("the WAV format chunk is too short");
  const int64_t encoding = ReadNumber(format, 0, 2);
  const int64_t bits = ReadNumber(format, 14, 2);
  if (encoding != Wav::kPcmFormat || bits != 8 * Wav::kSampleSize) {
    return errors::InvalidArgument("the WAV file must hold 16-bit PCM, not format ", encoding,
                                   " with ", bits, " bits");
  }
  Wav wav = {.channels = ReadNumber(format, 2, 2), .sample_rate = ReadNumber(format, 4, 4)};
  const int64_t frame_size = ReadNumber(format, 12, 2);
  if (wav.channels == 0 || frame_size != wav.channels * Wav::kSampleSize) {
    return errors::InvalidArgument("the WAV file has ", wav.channels, " channels in frames of ",
                                   frame_size, " bytes");
  }
  TF_ASSIGN_OR_RETURN(wav.data, FindChunk(file, "data"));
  return wav;
}

}  // namespace graphrun
