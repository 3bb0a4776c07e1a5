// Filtered resizing, warping, and colours.
#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

Tensor PixelRow(const std::vector<double>& values, DataType dtype = DT_FLOAT) {
  return Numbers(dtype, {1, 1, std::ssize(values), 1}, values);
}

TEST(ResampleTest, AreaAveragesWhatAPixelCovers) {
  EXPECT_TENSOR(RunOp("ResizeArea", {PixelRow({3, 6, 12}, DT_UINT8), Vector<int32>({1, 2})}),
                PixelRow({4, 10}));
  EXPECT_TENSOR(
      RunOp("ResizeArea", {PixelRow({3}), Vector<int32>({1, 2})}, {{"align_corners", true}}),
      PixelRow({3, 3}));
  EXPECT_ERROR(OpStatus("ResizeArea", {PixelRow({3}), Vector<int32>({0, 2})}), InvalidArgument,
               "size");
}

TEST(ResampleTest, BicubicRepeatsTheEdgeUnlessEdgesAreAligned) {
  const std::vector<Tensor> inputs = {PixelRow({0, 32}), Vector<int32>({1, 4})};
  // Halfway, the weights are (-3, 19, 19, -3) / 32.
  EXPECT_TENSOR(RunOp("ResizeBicubic", inputs), PixelRow({0, 16, 32, 35}));
  // A quarter of the way, they are (-9, 111, 29, -3) / 128.
  EXPECT_TENSOR(RunOp("ResizeBicubic", inputs, {{"half_pixel_centers", true}}),
                PixelRow({32 * -9 / 102., 32 * 29 / 140., 32 * 111 / 140., 32 * 111 / 102.}));
  EXPECT_TENSOR(RunOp("ResizeBicubicGrad", {PixelRow({0, 0, 0, 32}), PixelRow({0, 0}, DT_DOUBLE)}),
                PixelRow({-3, 35}, DT_DOUBLE));
}

Tensor ShiftedBy(float distance, const char* interpolation, const char* fill_mode, DataType dtype) {
  const Tensor map = Values<float>({1, 8}, {1, 0, distance, 0, 1, 0, 0, 0});
  return RunOp("ImageProjectiveTransformV3",
               {PixelRow({2, 4, 6, 8}, dtype), map, Vector<int32>({1, 4}), Scalar(10.0f)},
               {{"interpolation", interpolation}, {"fill_mode", fill_mode}});
}

TEST(ProjectiveTransformTest, FillsInEachMode) {
  for (const DataType dtype : {DT_UINT8, DT_HALF, DT_DOUBLE}) {
    EXPECT_TENSOR(ShiftedBy(-2, "NEAREST", "CONSTANT", dtype), PixelRow({10, 10, 2, 4}, dtype));
    EXPECT_TENSOR(ShiftedBy(-2, "NEAREST", "NEAREST", dtype), PixelRow({2, 2, 2, 4}, dtype));
    EXPECT_TENSOR(ShiftedBy(-2, "NEAREST", "REFLECT", dtype), PixelRow({4, 2, 2, 4}, dtype));
    EXPECT_TENSOR(ShiftedBy(-2, "NEAREST", "WRAP", dtype), PixelRow({6, 8, 2, 4}, dtype));
    EXPECT_TENSOR(ShiftedBy(0.5, "BILINEAR", "CONSTANT", dtype), PixelRow({3, 5, 7, 9}, dtype));
    EXPECT_TENSOR(ShiftedBy(NAN, "NEAREST", "CONSTANT", dtype), PixelRow({10, 10, 10, 10}, dtype));
  }
}

TEST(ProjectiveTransformTest, NeedsOneMapOrOneForEachImage) {
  const AttrMap attrs = {{"interpolation", "NEAREST"}};
  const Tensor swap_axes = Values<float>({1, 8}, {0, 1, 0, 1, 0, 0, 0, 0});
  const Tensor size = Vector<int32>({2, 1});
  EXPECT_TENSOR(RunOp("ImageProjectiveTransformV2", {Iota({2, 1, 2, 1}), swap_axes, size}, attrs),
                Iota({2, 2, 1, 1}));
  EXPECT_ERROR(
      OpStatus("ImageProjectiveTransformV2", {Iota({3, 1, 2, 1}), Iota({2, 8}), size}, attrs),
      InvalidArgument, "transforms");
  EXPECT_ERROR(OpStatus("ImageProjectiveTransformV2", {Iota({1, 1, 2, 1}), swap_axes, size},
                        {{"interpolation", "CUBIC"}}),
               InvalidArgument, "interpolation");
}

TEST(HsvTest, ConvertsBothWays) {
  for (const DataType dtype : {DT_HALF, DT_FLOAT, DT_DOUBLE}) {
    const Tensor rgb = Numbers(dtype, {4, 3}, {0, 0, 0, 1, 0, 0.5, 0.25, 0.5, 0.25, 0, 0.5, 1});
    const Tensor hsv =
        Numbers(dtype, {4, 3}, {0, 0, 0, 11 / 12., 1, 1, 1 / 3., 0.5, 0.5, 7 / 12., 1, 1});
    EXPECT_TENSOR(RunOp("RGBToHSV", {rgb}), hsv);
    EXPECT_TENSOR(RunOp("HSVToRGB", {hsv}), rgb);
  }
  EXPECT_ERROR(OpStatus("RGBToHSV", {Iota({3, 2})}), InvalidArgument, "[3,3]");
}

TEST(HsvTest, AdjustsHueAndSaturation) {
  const auto pixel = [](float r, float g, float b) { return Values<float>({1, 1, 3}, {r, g, b}); };
  EXPECT_TENSOR(RunOp("AdjustHue", {pixel(200, 150, 100), Scalar(1 / 3.0f)}), pixel(100, 200, 150));
  EXPECT_TENSOR(RunOp("AdjustHue", {pixel(200, 150, 100), Scalar(-2.5f)}), pixel(100, 150, 200));
  EXPECT_TENSOR(RunOp("AdjustSaturation", {pixel(200, 150, 100), Scalar(0.5f)}),
                pixel(200, 175, 150));
  EXPECT_TENSOR(RunOp("AdjustSaturation", {pixel(200, 150, 100), Scalar(9.0f)}),
                pixel(200, 100, 0));
  EXPECT_ERROR(OpStatus("AdjustHue", {Iota({3}), Scalar(0.0f)}), InvalidArgument, "rank 3");
}

TEST(ImageGradientTest, SumsForDoubleImagesAreKeptInDouble) {
  const Tensor gradient = PixelRow({1, 0x1p-40});
  const Tensor want = PixelRow({1 + 0x1p-40}, DT_DOUBLE);
  EXPECT_TENSOR(RunOp("ResizeBilinearGrad", {gradient, want}), want, 0);
  EXPECT_TENSOR(RunOp("CropAndResizeGradImage",
                      {gradient, Values<float>({1, 4}, {0, 0, 1, 1}), Vector<int32>({0}),
                       Vector<int32>({1, 1, 1, 1})},
                      {{"T", DT_DOUBLE}}),
                want, 0);
}

}  // namespace
}  // namespace graphrun::test
