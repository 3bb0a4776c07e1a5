#include "runtime/io/image/image_feed.h"

#include "runtime/io/image/codecs.h"
#include "runtime/io/image/picture.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

// Feeds a picture of two pixels, side by side.
class ImageFeedTest : public ::testing::Test {
 protected:
  StatusOr<Tensor> Read(const PartialTensorShape& shape, DataType dtype = DT_UINT8,
                        const ImageFeedOptions& options = {}) const {
    return ReadImageFeed(folder_.Write("a.png", png_), {"x:0", dtype, shape}, options);
  }

  ScratchFolder folder_;
  std::string png_ = ValueOf(EncodePng(Values<uint8>({1, 2, 3}, {0, 10, 20, 100, 200, 250})));
};

TEST_F(ImageFeedTest, TheShapeChoosesTheLayout) {
  EXPECT_TENSOR(ValueOf(Read(PartialTensorShape())),
                Values<uint8>({1, 1, 2, 3}, {0, 10, 20, 100, 200, 250}));
  EXPECT_TENSOR(ValueOf(Read({-1, 3, 1, 2})),
                Values<uint8>({1, 3, 1, 2}, {0, 100, 10, 200, 20, 250}));
  EXPECT_TENSOR(ValueOf(Read({2, 1, 1, 4})),
                Values<uint8>({2, 1, 1, 4}, {50, 105, 135, 255, 50, 105, 135, 255}));
  EXPECT_TENSOR(ValueOf(Read({-1, -1, 1})), Values<uint8>({1, 2, 1}, {8, 176}));
  EXPECT_TENSOR(ValueOf(Read({-1, 4})), Values<uint8>({1, 4}, {8, 176, 8, 176}));
  EXPECT_TENSOR(ValueOf(Read({-1}, DT_STRING)), Vector<tstring>({png_}));
  EXPECT_ERROR(Read({-1, 10}).status(), InvalidArgument, "not an image's");
  EXPECT_ERROR(Read({1, 8, 8, 3}, DT_UINT8, {.height = 2, .width = 2}).status(), InvalidArgument,
               "cannot be 2 high");
}

TEST_F(ImageFeedTest, ScalesAndReorders) {
  EXPECT_TENSOR(ValueOf(Read({1, 1, 3}, DT_FLOAT)),
                Values<float>({1, 1, 3}, {50.0 / 255, 105.0 / 255, 135.0 / 255}));
  EXPECT_TENSOR(
      ValueOf(Read({1, 1, 3}, DT_FLOAT, {.mean = {100, 5, 0}, .scale = {2}, .bgr = true})),
      Values<float>({1, 1, 3}, {70, 200, 100}));
  EXPECT_ERROR(Read(PartialTensorShape(), DT_FLOAT, {.mean = {1, 2}}).status(), InvalidArgument,
               "2 values");
  EXPECT_ERROR(Read(PartialTensorShape(), DT_UINT8, {.mean = {128}}).status(), InvalidArgument,
               "does not fit");
}

TEST(PictureTest, InterpolatesBetweenPixelCentres) {
  EXPECT_TENSOR(ValueOf(ResizePicture(Values<uint8>({2, 1, 1}, {0, 100}), 4, 1)),
                Values<float>({4, 1, 1}, {0, 25, 75, 100}));
}

TEST(PictureTest, ALargePhotoIsShrunkWhileItIsDecoded) {
  Tensor photo(DT_UINT8, {200, 256, 3});
  for (int i = 0; i < photo.NumElements(); ++i) photo.data<uint8>()[i] = i / 3 % 256;
  const std::string jpeg = ValueOf(EncodeJpeg(photo));
  EXPECT_EQ(ShrinkingRatio(jpeg, 20), 4);
  EXPECT_EQ(ShrinkingRatio(jpeg, 51), 1);

  std::string note;
  const Tensor quick = ValueOf(DecodeImageFeed(jpeg, {"x", DT_FLOAT, {20, 20, 3}}, {.scale = {1}},
                                               [&](const std::string& text) { note = text; }));
  const Tensor slow = ValueOf(ResizePicture(ValueOf(DecodePicture(jpeg, 3)), 20, 20));
  for (int i = 0; i < slow.NumElements(); ++i) {
    ASSERT_NEAR(quick.data<float>()[i], slow.data<float>()[i], 1.5) << i;
  }
  EXPECT_NE(note.find("256 x 200"), std::string::npos) << note;
}

TEST(PictureTest, TurnsAPhotoUpright) {
  const std::string jpeg = ReadFile(SourcePath("testdata/models/noise.jpg"));
  const std::string quarter_turn_right(
      "\xff\xe1\0\x1c"
      "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0",
      30);
  const Tensor plain = ValueOf(DecodePicture(jpeg, 1));
  const Tensor turned =
      ValueOf(DecodePicture(jpeg.substr(0, 2) + quarter_turn_right + jpeg.substr(2), 1));
  ASSERT_EQ(turned.shape(), TensorShape({18, 10, 1}));
  for (int y = 0; y < 10; ++y) {
    for (int x = 0; x < 18; ++x) {
      EXPECT_EQ(turned.data<uint8>()[x * 10 + 9 - y], plain.data<uint8>()[y * 18 + x]);
    }
  }
}

}  // namespace
}  // namespace graphrun::test
