// WAV files of 16-bit PCM. runtime/io/wav.h has the format.
#include <cmath>
#include <limits>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/signal/signal_shapes.h"
#include "runtime/io/wav.h"

namespace graphrun {
namespace {

void AppendNumber(int64_t number, int size, std::string* bytes) {
  for (int i = 0; i < size; ++i) bytes->push_back(static_cast<char>(number >> (8 * i)));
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
  const int64_t data_size = audio.NumElements() * Wav::kSampleSize;
  const int64_t riff_size = 4 + 2 * int64_t{Wav::kChunkHeaderSize} + Wav::kFormatSize + data_size;
  if (channels == 0 || channels > std::numeric_limits<uint16>::max() / Wav::kSampleSize ||
      riff_size > std::numeric_limits<uint32>::max()) {
    return errors::InvalidArgument("a WAV file cannot hold audio of shape ", audio.shape());
  }
  TF_ASSIGN_OR_RETURN(Tensor * contents, NewFilledOutput(context, 0, Dims{}));
  std::string* const file = contents->data<tstring>();
  file->append("RIFF");
  AppendNumber(riff_size, 4, file);
  file->append("WAVEfmt ");
  AppendNumber(Wav::kFormatSize, 4, file);
  AppendNumber(Wav::kPcmFormat, 2, file);
  AppendNumber(channels, 2, file);
  AppendNumber(sample_rate, 4, file);
  AppendNumber(sample_rate * channels * Wav::kSampleSize, 4, file);
  AppendNumber(channels * Wav::kSampleSize, 2, file);
  AppendNumber(8 * Wav::kSampleSize, 2, file);
  file->append("data");
  AppendNumber(data_size, 4, file);
  for (const float sample : audio.values<float>()) {
    const float level = std::clamp(sample * Wav::kFullScale, -Wav::kFullScale, Wav::kFullScale - 1);
    AppendNumber(std::isnan(level) ? 0 : std::lround(level), Wav::kSampleSize, file);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(DecodeWav, "DecodeWav");
REGISTER_CPU_FUNCTION(EncodeWav, "EncodeWav");

}  // namespace
}  // namespace graphrun
