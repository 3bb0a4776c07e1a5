#include "runtime/io/image/picture.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/npy.h"
#include "tests/support/op_test.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

std::string Fixture(std::string_view name) {
  return ReadFile(SourcePath(StrCat("testdata/models/", name)));
}

Tensor Jpeg() { return Scalar(Fixture("noise.jpg")); }
Tensor Pixels() { return ValueOf(ParseNpy(Fixture("noise.npy"))); }
Tensor Decoded() { return ValueOf(ParseNpy(Fixture("noise_decoded.npy"))); }

// One column of two pixels, the lower first.
Tensor Bmp() {
  std::string bytes = "BM";
  for (const int32 field : {62, 0, 54, 40, 1, 2, 24 << 16 | 1, 0, 0, 0, 0, 0, 0}) {
    bytes += FixedBytes(field);
  }
  return Scalar(bytes + std::string{6, 5, 4, 0, 3, 2, 1, 0});
}

// Two frames of two pixels. The first pixel of the second is transparent.
Tensor Gif() {
  std::string bytes = "GIF89a" + std::string{2, 0, 1, 0, '\x80', 0, 0, 1, 2, 3, 4, 5, 6};
  for (const char frame : {0, 1}) {
    bytes += {'!', '\xf9', 4, frame, 0, 0, 1, 0, ',', 0, 0, 0, 0, 2, 0, 1, 0, 0};
    bytes += {7, 4, '\x80', frame, static_cast<char>(1 - frame), '\x81', 0};
  }
  return Scalar(bytes + ";");
}

TEST(ImageCodecTest, JpegMatchesTensorFlowBitForBit) {
  EXPECT_TENSOR(RunOp("DecodeJpeg", {Jpeg()}), Decoded());
  EXPECT_TENSOR(RunOp("EncodeJpeg", {Pixels()}), Jpeg());
  EXPECT_TENSOR(RunOp("EncodeJpegVariableQuality", {Pixels(), Scalar(95)}), Jpeg());
  EXPECT_TENSOR(RunOp("DecodeJpeg", {RunOp("EncodeJpeg", {Pixels()}, {{"progressive", true}})}),
                Decoded());
}

TEST(ImageCodecTest, JpegShrinksAndCrops) {
  EXPECT_EQ(RunOp("DecodeJpeg", {Jpeg()}, {{"ratio", 4}, {"channels", 1}}).shape(),
            TensorShape({3, 5, 1}));
  EXPECT_TENSOR(RunOp("ExtractJpegShape", {Jpeg()}), Vector({10, 18, 3}));
  EXPECT_TENSOR(RunOp("DecodeAndCropJpeg", {Jpeg(), Vector({2, 3, 4, 15})}),
                RunOp("Slice", {Decoded(), Vector({2, 3, 0}), Vector({4, 15, 3})}));
  EXPECT_ERROR(OpStatus("DecodeAndCropJpeg", {Jpeg(), Vector({8, 0, 4, 5})}), InvalidArgument,
               "crop window");
}

TEST(ImageCodecTest, PngIsLossless) {
  for (const DataType dtype : {DT_UINT8, DT_UINT16}) {
    for (const int channels : {1, 2, 3, 4}) {
      const Tensor image = Iota({3, 5, channels}, dtype);
      EXPECT_TENSOR(RunOp("DecodePng", {RunOp("EncodePng", {image})}, {{"dtype", dtype}}), image);
    }
  }
  EXPECT_EQ(RunOp("EncodePng", {Iota({2, 1, 1, 3}, DT_UINT8)}).shape(), TensorShape({2}));
}

TEST(ImageCodecTest, PngConvertsChannelsAndDepth) {
  const Tensor grey = RunOp("EncodePng", {Values<uint8>({1, 1, 1}, {51})});
  EXPECT_TENSOR(RunOp("DecodePng", {grey}, {{"channels", 4}}),
                Values<uint8>({1, 1, 4}, {51, 51, 51, 255}));
  EXPECT_TENSOR(RunOp("DecodePng", {grey}, {{"dtype", DT_UINT16}}),
                Values<uint16>({1, 1, 1}, {51 * 257}));
  EXPECT_TENSOR(RunOp("DecodeImage", {grey}, {{"dtype", DT_FLOAT}}),
                Values<float>({1, 1, 1}, {0.2}));
}

TEST(ImageCodecTest, DecodesBmpAndGif) {
  EXPECT_TENSOR(RunOp("DecodeBmp", {Bmp()}), Values<uint8>({2, 1, 3}, {1, 2, 3, 4, 5, 6}));
  const Tensor frames = Values<uint8>({2, 1, 2, 3}, {1, 2, 3, 4, 5, 6, 1, 2, 3, 1, 2, 3});
  EXPECT_TENSOR(RunOp("DecodeGif", {Gif()}), frames);
  EXPECT_TENSOR(RunOp("DecodeImage", {Gif()}), frames);
  EXPECT_TENSOR(RunOp("DecodeImage", {Gif()}, {{"expand_animations", false}}),
                Values<uint8>({1, 2, 3}, {1, 2, 3, 4, 5, 6}));
}

TEST(ImageCodecTest, MostOpsDecodeMisnamedFiles) {
  EXPECT_TENSOR(RunOp("DecodePng", {Jpeg()}), Decoded());
  EXPECT_TENSOR(RunOp("DecodeGif", {Jpeg()}), Decoded().Reshaped({1, 10, 18, 3}));
  EXPECT_ERROR(OpStatus("DecodeJpeg", {Gif()}), InvalidArgument, "2 frames");
  EXPECT_ERROR(OpStatus("DecodeJpeg", {Bmp()}), InvalidArgument, "DecodeBmp");
  EXPECT_ERROR(OpStatus("DecodeImage", {Scalar<tstring>("text")}), InvalidArgument,
               "expected a JPEG");
}

TEST(ImageCodecTest, ATruncatedFileIsAnError) {
  for (const Tensor& file : {Jpeg(), Bmp(), RunOp("EncodePng", {Pixels()})}) {
    const tstring& bytes = *file.data<tstring>();
    for (size_t size = 0; size + 2 < bytes.size(); size += 3) {
      ASSERT_TRUE(
          errors::IsInvalidArgument(OpStatus("DecodeImage", {Scalar(bytes.substr(0, size))})))
          << bytes.substr(0, 4) << " " << size;
    }
  }
  const Tensor cut = Scalar(Fixture("noise.jpg").substr(0, 900));
  EXPECT_EQ(RunOp("DecodeJpeg", {cut}, {{"try_recover_truncated", true}}).shape(),
            Decoded().shape());
}

TEST(ImageCodecTest, DecodesWebPImagesAndAnimations) {
  const std::string still = ReadFile(SourcePath("testdata/images/two_pixels.webp"));
  const std::string moving = ReadFile(SourcePath("testdata/images/two_frames.webp"));
  const Tensor pixels = Values<uint8>({1, 2, 3}, {0, 40, 80, 120, 160, 200});
  const Tensor frames = Values<uint8>(
      {2, 1, 2, 4}, {0, 40, 80, 255, 120, 160, 200, 255, 0, 30, 60, 90, 120, 150, 180, 210});
  EXPECT_TENSOR(RunOp("DecodeWebP", {Scalar(still)}), pixels.Reshaped({1, 1, 2, 3}));
  EXPECT_TENSOR(RunOp("DecodeJpeg", {Scalar(still)}), pixels);
  EXPECT_TENSOR(RunOp("DecodeImage", {Scalar(moving)}), frames);
  EXPECT_TENSOR(RunOp("DecodeImage", {Scalar(moving)}, {{"expand_animations", false}}),
                frames.SubSlice(0));
  EXPECT_TENSOR(ValueOf(DecodePicture(moving, 3)), pixels);
  EXPECT_ERROR(OpStatus("DecodeWebP", {Scalar(still)}, {{"channels", 4}}), InvalidArgument,
               "3 channels, not 4");
  for (const std::string& bytes : {still, moving}) {
    EXPECT_ERROR(OpStatus("DecodeWebP", {Scalar(bytes.substr(0, bytes.size() - 6))}),
                 InvalidArgument, "invalid WebP");
  }
}

}  // namespace
}  // namespace graphrun::test
