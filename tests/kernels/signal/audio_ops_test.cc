#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// Two frames of stereo at 8000 Hz.
std::string StereoFile() {
  using std::string_literals::operator""s;
  return "RIFF\x2c\0\0\0WAVEfmt \x10\0\0\0\1\0\2\0\x40\x1f\0\0\0\x7d\0\0\4\0\x10\0"
         "data\x08\0\0\0\0\0\0\x40\0\x80\xff\x7f"s;
}

constexpr float kLoudest = 32767.0F / 32768;

TEST(WavTest, EncodesAndClips) {
  EXPECT_TENSOR(RunOp("EncodeWav", {Values<float>({2, 2}, {0, 0.5, -3, 1}), Scalar(8000)}),
                Scalar(StereoFile()));
  EXPECT_ERROR(OpStatus("EncodeWav", {Iota({2, 0}), Scalar(8000)}), InvalidArgument, "cannot hold");
}

TEST(WavTest, DecodesAndSkipsOtherChunks) {
  const std::string file = StereoFile().insert(36, std::string("LIST\1\0\0\0x\0", 10));
  const auto outputs = RunOpOutputs("DecodeWav", {Scalar(file)});
  EXPECT_TENSOR(outputs[0], Values<float>({2, 2}, {0, 0.5, -1, kLoudest}), 0);
  EXPECT_TENSOR(outputs[1], Scalar(8000));
}

TEST(WavTest, PadsWithSilenceAndRepeatsTheLastChannel) {
  EXPECT_TENSOR(
      RunOp("DecodeWav", {Scalar(StereoFile())}, {{"desired_samples", 3}, {"desired_channels", 3}}),
      Values<float>({3, 3}, {0, 0.5, 0.5, -1, kLoudest, kLoudest, 0, 0, 0}), 0);
}

TEST(WavTest, RefusesDamagedFiles) {
  const std::string file = StereoFile();
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_ERROR(OpStatus("DecodeWav", {Scalar(file.substr(0, size))}), InvalidArgument, "WAV");
  }
  EXPECT_ERROR(OpStatus("DecodeWav", {Scalar(StereoFile().replace(22, 1, 1, '\0'))}),
               InvalidArgument, "0 channels");
  EXPECT_ERROR(OpStatus("DecodeWav", {Scalar(StereoFile().replace(34, 1, 1, '\x08'))}),
               InvalidArgument, "16-bit");
}

TEST(AudioSpectrogramTest, TransformsHannWindowsOfEachChannel) {
  // The window is [0, 0.5, 1, 0.5].
  const Tensor audio = Values<float>({6, 2}, {1, 0, 1, 0, 1, 3, 1, 0, 1, 0, 1, 0});
  EXPECT_TENSOR(RunOp("AudioSpectrogram", {audio}, {{"window_size", 4}, {"stride", 2}}),
                Values<float>({2, 2, 3}, {2, 1, 0, 2, 1, 0, 3, 3, 3, 0, 0, 0}));
  EXPECT_TENSOR(RunOp("AudioSpectrogram", {audio},
                      {{"window_size", 4}, {"stride", 3}, {"magnitude_squared", true}}),
                Values<float>({2, 1, 3}, {4, 1, 0, 9, 9, 9}));
  EXPECT_TENSOR(RunOp("AudioSpectrogram", {audio}, {{"window_size", 7}, {"stride", 1}}),
                Iota({2, 0, 5}));
  EXPECT_ERROR(OpStatus("AudioSpectrogram", {audio}, {{"window_size", 4}, {"stride", 0}}),
               InvalidArgument, "stride");
}

TEST(MfccTest, SharesABinBetweenNeighbouringBands) {
  // Only the bin at 2000 Hz has power. It lies just above the second of two peaks.
  const auto mels = [](double hertz) { return std::log1p(hertz / 700); };
  const double weight = 3 * (mels(4000) - mels(2000)) / (mels(4000) - mels(20));
  const double low = std::log(1e-12);
  const double high = std::log(3 * weight);
  EXPECT_TENSOR(RunOp("Mfcc", {Values<float>({1, 1, 3}, {5, 9, 0}), Scalar(8000)},
                      {{"filterbank_channel_count", 2}, {"dct_coefficient_count", 2}}),
                Numbers(DT_FLOAT, {1, 1, 2}, {low + high, (low - high) / std::sqrt(2.0)}));
}

TEST(MfccTest, AnUpperLimitBeyondTheSpectrogramGivesZeros) {
  EXPECT_TENSOR(RunOp("Mfcc", {Iota({1, 1, 9}), Scalar(4000)}, {{"dct_coefficient_count", 2}}),
                Values<float>({1, 1, 2}, {0, 0}));
}

TEST(MfccTest, ChecksItsInputs) {
  EXPECT_ERROR(OpStatus("Mfcc", {Iota({1, 1, 9}), Scalar(0)}), InvalidArgument, "sample_rate");
  EXPECT_ERROR(OpStatus("Mfcc", {Iota({1, 1, 1}), Scalar(8000)}), InvalidArgument, "2 frequencies");
  EXPECT_ERROR(OpStatus("Mfcc", {Iota({1, 1, 9}), Scalar(8000)}, {{"filterbank_channel_count", 2}}),
               InvalidArgument, "filterbank_channel_count");
}

}  // namespace
}  // namespace graphrun::test
