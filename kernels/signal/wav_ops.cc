// WAV files of 16-bit PCM. After "RIFF", a size and "WAVE" come chunks: a tag of four letters, a
// size and that many bytes, padded to an even number. Numbers are little-endian.
#include <cmath>
#include <limits>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/signal/signal_shapes.h"

namespace graphrun {
namespace {

constexpr size_t kFileHeaderSize = 12;
constexpr size_t kChunkHeaderSize = 8;
constexpr int64_t kFormatSize = 16;
constexpr int64_t kPcmFormat = 1;
constexpr int64_t kSampleSize = 2;
constexpr float kFullScale = 32768;

int64_t ReadNumber(std::string_view bytes, size_t offset, int size) {
  int64_t number = 0;
  for (int i = size - 1; i >= 0; --i) number = number << 8 | static_cast<uint8>(bytes[offset + i]);
  return number;
}

void AppendNumber(int64_t number, int size, std::string* bytes) {
  for (int i = 0; i < size; ++i) bytes->push_back(static_cast<char>(number >> (8 * i)));
}

StatusOr<std::string_view> FindChunk(std::string_view file, std::string_view tag) {
  for (size_t offset = kFileHeaderSize; offset + kChunkHeaderSize <= file.size();) {
    const auto size = static_cast<size_t>(ReadNumber(file, offset + 4, 4));
    const std::string_view body = file.substr(offset + kChunkHeaderSize, size);
    if (body.size() < size) {
      return errors::InvalidArgument("the WAV file is cut short: a chunk has ", body.size(),
                                     " of its ", size, " bytes");
    }
    if (file.substr(offset, 4) == tag) return body;
    offset += kChunkHeaderSize + size + size % 2;
  }
  return errors::InvalidArgument("the WAV file has no '", tag, "' chunk");
}

struct Wav {
  int64_t Frames() const { return std::ssize(data) / (channels * kSampleSize); }

  float Sample(int64_t frame, int64_t channel) const {
    const int64_t bits = ReadNumber(data, (frame * channels + channel) * kSampleSize, kSampleSize);
    return static_cast<float>(static_cast<int16>(bits)) / kFullScale;
  }

  int64_t channels = 0;
  int64_t sample_rate = 0;
  std::string_view data;
};

StatusOr<Wav> ParseWav(std::string_view file) {
  if (file.size() < kFileHeaderSize || !file.starts_with("RIFF") || file.substr(8, 4) != "WAVE") {
    return errors::InvalidArgument("contents are not a WAV file");
  }
  TF_ASSIGN_OR_RETURN(const std::string_view format, FindChunk(file, "fmt "));
  if (std::ssize(format) < kFormatSize)
    return errors::InvalidArgument("the WAV format chunk is too short");
  const int64_t encoding = ReadNumber(format, 0, 2);
  const int64_t bits = ReadNumber(format, 14, 2);
  if (encoding != kPcmFormat || bits != 8 * kSampleSize) {
    return errors::InvalidArgument("the WAV file must hold 16-bit PCM, not format ", encoding,
                                   " with ", bits, " bits");
  }
  Wav wav = {.channels = ReadNumber(format, 2, 2), .sample_rate = ReadNumber(format, 4, 4)};
  const int64_t frame_size = ReadNumber(format, 12, 2);
  if (wav.channels == 0 || frame_size != wav.channels * kSampleSize) {
    return errors::InvalidArgument("the WAV file has ", wav.channels, " channels in frames of ",
                                   frame_size, " bytes");
  }
  TF_ASSIGN_OR_RETURN(wav.data, FindChunk(file, "data"));
  return wav;
}

// Extra samples are silent, and extra channels repeat the last.
Status DecodeWav(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(SymbolicShape(context->input(0).shape()).Expect("contents", {}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape desired,
                      DesiredAudioShape(context->op_kernel().node().attrs));
  TF_ASSIGN_OR_RETURN(const Wav wav, ParseWav(*context->input(0).data<tstring>()));
  const int64_t frames = IsKnownSize(desired[0]) ? desired[0] : wav.Frames();
  const int64_t channels = IsKnownSize(desired[1]) ? desired[1] : wav.channels;
  TF_ASSIGN_OR_RETURN(Tensor * audio, NewFilledOutput(context, 0, Dims{frames, channels}));
  float* sample = audio->data<float>();
  const int64_t recorded_frames = std::min(frames, wav.Frames());
  for (int64_t frame = 0; frame < recorded_frames; ++frame) {
    for (int64_t c = 0; c < channels; ++c)
      *sample++ = wav.Sample(frame, std::min(c, wav.channels - 1));
  }
  return SetScalarOutput(context, 1, static_cast<int32>(wav.sample_rate));
}

Status EncodeWav(OpKernelContext* context) {
  const Tensor& audio = context->input(0);
  TF_RETURN_IF_ERROR(SymbolicShape(audio.shape()).WithRank("audio", 2).status());
  TF_ASSIGN_OR_RETURN(const int32 sample_rate, ScalarInput<int32>(context, 1, "sample_rate"));
  if (sample_rate <= 0)
    return errors::InvalidArgument("sample_rate must be positive, not ", sample_rate);
  const int64_t channels = audio.dim_size(1);
  const int64_t data_size = audio.NumElements() * kSampleSize;
  const int64_t riff_size = 4 + 2 * int64_t{kChunkHeaderSize} + kFormatSize + data_size;
  if (channels == 0 || channels > std::numeric_limits<uint16>::max() / kSampleSize ||
      riff_size > std::numeric_limits<uint32>::max()) {
    return errors::InvalidArgument("a WAV file cannot hold audio of shape ", audio.shape());
  }
  TF_ASSIGN_OR_RETURN(Tensor * contents, NewFilledOutput(context, 0, Dims{}));
  std::string* const file = contents->data<tstring>();
  file->append("RIFF");
  AppendNumber(riff_size, 4, file);
  file->append("WAVEfmt ");
  AppendNumber(kFormatSize, 4, file);
  AppendNumber(kPcmFormat, 2, file);
  AppendNumber(channels, 2, file);
  AppendNumber(sample_rate, 4, file);
  AppendNumber(sample_rate * channels * kSampleSize, 4, file);
  AppendNumber(channels * kSampleSize, 2, file);
  AppendNumber(8 * kSampleSize, 2, file);
  file->append("data");
  AppendNumber(data_size, 4, file);
  for (const float sample : audio.values<float>()) {
    const float level = std::clamp(sample * kFullScale, -kFullScale, kFullScale - 1);
    AppendNumber(std::isnan(level) ? 0 : std::lround(level), kSampleSize, file);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(DecodeWav, "DecodeWav");
REGISTER_CPU_FUNCTION(EncodeWav, "EncodeWav");

}  // namespace
}  // namespace graphrun
