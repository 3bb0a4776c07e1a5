#include "runtime/io/audio_feed.h"

#include <algorithm>
#include <cmath>

#include "runtime/io/convert_tensor.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/wav.h"

namespace graphrun {
namespace {

float MeanOfChannels(const Wav& wav, int64_t frame) {
  float sum = 0;
  for (int64_t channel = 0; channel < wav.channels; ++channel) sum += wav.Sample(frame, channel);
  return sum / static_cast<float>(wav.channels);
}

}  // namespace

bool HoldsBatchOfRecordings(const PartialTensorShape& shape) {
  if (shape.dims() != 2) return shape.dims() != 1;
  const bool ends_in_channels = shape.dim_size(1) == 1 || shape.dim_size(1) == 2;
  return !ends_in_channels;
}

StatusOr<Tensor> DecodeAudioFeed(std::string_view bytes, DataType dtype,
                                 const PartialTensorShape& shape, const WarningHandler& note) {
  TF_ASSIGN_OR_RETURN(const Wav wav, ParseWav(bytes));
  if ((!DataTypeIsFloating(dtype) && dtype != DT_INT16) || shape.dims() == 0 || shape.dims() > 2) {
    return errors::InvalidArgument("a recording cannot become ", FormatType(dtype, shape));
  }
  Dims sizes = {wav.Frames()};
  if (shape.dims() == 2) sizes.push_back(wav.channels);
  for (int axis = 0; axis < shape.dims(); ++axis) {
    if (shape.dim_size(axis) != kUnknownDim) sizes[axis] = shape.dim_size(axis);
  }
  const int64_t channels = sizes.size() == 2 ? sizes[1] : 1;
  if (channels != 1 && channels != wav.channels) {
    return errors::InvalidArgument("the input takes ", channels,
                                   " channels, and the recording has ", wav.channels);
  }

  TF_ASSIGN_OR_RETURN(Tensor samples, Tensor::Allocate(DT_FLOAT, TensorShape(sizes)));
  std::ranges::fill(samples.values<float>(), 0.0F);
  float* out = samples.data<float>();
  for (int64_t frame = 0; frame < std::min(sizes[0], wav.Frames()); ++frame) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const float sample = channels == 1 ? MeanOfChannels(wav, frame) : wav.Sample(frame, channel);
      *out++ = dtype == DT_INT16 ? std::round(sample * Wav::kFullScale) : sample;
    }
  }
  if (note) {
    note(StrCat("fed recordings of ", wav.sample_rate, " Hz as they are, without resampling"));
    if (sizes[0] != wav.Frames()) {
      note(StrCat(sizes[0] < wav.Frames() ? "cut longer" : "added silence to shorter",
                  " recordings, since the input takes ", sizes[0], " samples"));
    }
  }
  return ConvertTensor(samples, dtype);
}

}  // namespace graphrun
