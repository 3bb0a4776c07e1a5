// Patches, morphological dilation, padded convolutions, and the layouts of images.
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

const Ints kUnitSteps = {1, 1, 1, 1};

TEST(ExtractPatchesTest, ImagesArePaddedWithZeros) {
  AttrMap attrs = {{"ksizes", Ints{1, 1, 2, 1}},
                   {"strides", Ints{1, 2, 1, 1}},
                   {"rates", Ints{1, 1, 2, 1}},
                   {"padding", "SAME"}};
  const Tensor images = Numbers(DT_INT16, {1, 2, 3, 1}, {1, 2, 3, 4, 5, 6});
  EXPECT_TENSOR(RunOp("ExtractImagePatches", {images}, attrs),
                Numbers(DT_INT16, {1, 1, 3, 2}, {0, 2, 1, 3, 2, 0}));
  EXPECT_TENSOR(RunOp("ExtractImagePatches", {Iota({0, 2, 3, 4})}, attrs), Iota({0, 1, 3, 8}));
  attrs.Set("ksizes", Ints{1, 1, 1, 2});
  EXPECT_ERROR(OpStatus("ExtractImagePatches", {images}, attrs), Unimplemented, "channels");
}

TEST(ExtractPatchesTest, VolumesKeepTheChannelsInnermost) {
  const AttrMap attrs = {
      {"ksizes", Ints{1, 2, 1, 1, 1}}, {"strides", Ints{1, 1, 1, 1, 1}}, {"padding", "VALID"}};
  EXPECT_TENSOR(RunOp("ExtractVolumePatches", {Iota({1, 2, 1, 2, 2})}, attrs),
                Values<float>({1, 1, 1, 2, 4}, {0, 1, 4, 5, 2, 3, 6, 7}));
}

TEST(ExtractPatchesTest, SparseWindowsAreCentredInAVolume) {
  const AttrMap attrs = {
      {"ksizes", Ints{1, 1, 1, 1, 1}}, {"strides", Ints{1, 3, 1, 1, 1}}, {"padding", "SAME"}};
  EXPECT_TENSOR(RunOp("ExtractVolumePatches", {Iota({1, 6, 1, 1, 1})}, attrs),
                Values<float>({1, 2, 1, 1, 1}, {1, 4}));
}

TEST(DilationTest, TheFirstLargestSumGetsTheGradient) {
  const AttrMap attrs = {{"strides", kUnitSteps}, {"rates", kUnitSteps}, {"padding", "SAME"}};
  for (const DataType dtype : {DT_HALF, DT_DOUBLE, DT_UINT8}) {
    const auto row = [dtype](const std::vector<double>& values) {
      return Numbers(dtype, {1, 1, 3, 1}, values);
    };
    const Tensor x = row({3, 2, 5});
    const Tensor filter = Numbers(dtype, {1, 2, 1}, {0, 1});
    EXPECT_TENSOR(RunOp("Dilation2D", {x, filter}, attrs), row({3, 6, 5}));
    const std::vector<Tensor> inputs = {x, filter, row({1, 2, 4})};
    EXPECT_TENSOR(RunOp("Dilation2DBackpropInput", inputs, attrs), row({1, 0, 6}));
    EXPECT_TENSOR(RunOp("Dilation2DBackpropFilter", inputs, attrs),
                  Numbers(dtype, {1, 2, 1}, {5, 2}));
  }
  const Tensor x = Iota({1, 2, 2, 1});
  EXPECT_ERROR(OpStatus("Dilation2D", {x, Iota({1, 1, 2})}, attrs), InvalidArgument, "channels");
  EXPECT_ERROR(OpStatus("Dilation2DBackpropInput", {x, Iota({1, 1, 1}), Iota({1, 1, 1, 1})}, attrs),
               InvalidArgument, "the gradient");
}

TEST(PaddedConvTest, IsItsStepsInTurn) {
  std::mt19937 random(1);
  const Tensor images = RandomTensor(random, {2, 4, 3, 2});
  const Tensor filter = RandomTensor(random, {2, 3, 2, 3});
  const Tensor paddings = Values<int32>({4, 2}, {0, 0, 1, 2, 2, 0, 0, 0});
  const Tensor size = Vector<int32>({7, 5});
  for (const char* mode : {"REFLECT", "SYMMETRIC"}) {
    AttrMap attrs = {{"strides", Ints{1, 2, 1, 1}}, {"padding", "VALID"}, {"mode", mode}};
    const auto in_steps = [&](const Tensor& x) {
      return RunOp("Conv2D", {RunOp("MirrorPad", {x, paddings}, attrs), filter}, attrs);
    };
    EXPECT_TENSOR(RunOp("FusedPadConv2D", {images, paddings, filter}, attrs), in_steps(images));
    attrs.Set("resize_align_corners", true);
    EXPECT_TENSOR(RunOp("FusedResizeAndPadConv2D", {images, size, paddings, filter}, attrs),
                  in_steps(RunOp("ResizeBilinear", {images, size}, {{"align_corners", true}})));
    const Tensor of_batch = Values<int32>({4, 2}, {1, 0, 0, 0, 0, 0, 0, 0});
    EXPECT_ERROR(OpStatus("FusedPadConv2D", {images, of_batch, filter}, attrs), InvalidArgument,
                 "cannot be padded");
  }
}

TEST(PaddedConvTest, SkipsHalfOfThePixelsThatItsWindowsLeaveOver) {
  const AttrMap attrs = {{"strides", Ints{1, 3, 1, 1}}, {"padding", "SAME"}, {"mode", "REFLECT"}};
  const Tensor none = Values<int32>({4, 2}, {0, 0, 0, 0, 0, 0, 0, 0});
  EXPECT_TENSOR(
      RunOp("FusedPadConv2D", {Iota({1, 9, 1, 1}), none, Values<float>({1, 1, 1, 1}, {1})}, attrs),
      Values<float>({1, 3, 1, 1}, {1, 4, 7}));
}

TEST(DataFormatTest, AxesAndVectorsFollowTheLetters) {
  EXPECT_TENSOR(RunOp("DataFormatDimMap", {Vector<int32>({0, 1, 3, -1, -4})}),
                Vector<int32>({0, 2, 1, 1, 0}));
  EXPECT_TENSOR(RunOp("DataFormatVecPermute", {Iota({4, 2}, DT_INT64)}),
                Values<int64>({4, 2}, {0, 1, 6, 7, 2, 3, 4, 5}));
  EXPECT_TENSOR(RunOp("DataFormatVecPermute", {Vector<int32>({7, 8, 9})},
                      {{"src_format", "NDHWC"}, {"dst_format", "WNCDH"}}),
                Vector<int32>({9, 7, 8}));
  EXPECT_ERROR(OpStatus("DataFormatVecPermute", {Vector<int32>({7, 8, 9})}), InvalidArgument,
               "an entry for each axis");
  EXPECT_ERROR(OpStatus("DataFormatDimMap", {Scalar(0)}, {{"dst_format", "NCHH"}}), InvalidArgument,
               "same 4 or 5 letters");
}

}  // namespace
}  // namespace graphrun::test
