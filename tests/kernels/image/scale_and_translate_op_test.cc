#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// The inputs that resize one row of pixels.
std::vector<Tensor> ScaledRow(const std::vector<double>& pixels, int width, float scale,
                              float translation = 0, DataType dtype = DT_FLOAT) {
  return {Numbers(dtype, {1, 1, std::ssize(pixels), 1}, pixels), Vector({1, width}),
          Vector<float>({1, scale}), Vector<float>({0, translation})};
}

Tensor RowOfPixels(const std::vector<double>& pixels) {
  return Numbers(DT_FLOAT, {1, 1, std::ssize(pixels), 1}, pixels);
}

TEST(ScaleAndTranslateTest, AntialiasingWidensTheKernelWhenShrinking) {
  const auto inputs = ScaledRow({0, 7, 14, 70}, 2, 0.5, 0, DT_UINT8);
  EXPECT_TENSOR(RunOp("ScaleAndTranslate", inputs, {{"kernel_type", "triangle"}}),
                RowOfPixels({5, 37}));
  EXPECT_TENSOR(
      RunOp("ScaleAndTranslate", inputs, {{"kernel_type", "triangle"}, {"antialias", false}}),
      RowOfPixels({3.5, 42}));
}

TEST(ScaleAndTranslateTest, EachKernelGivesTensorFlowsPixels) {
  const std::pair<const char*, std::vector<double>> results[] = {
      {"lanczos1", {2.1273186, 5, 0.6532424}},
      {"lanczos3", {3.1254597, 5.2401853, 0.648312}},
      {"lanczos5", {3.2733245, 5.2801657, 0.53587914}},
      {"gaussian", {3.0907435, 4.444399, 1.5159593}},
      {"box", {1, 5, 0}},
      {"triangle", {2.8846154, 5, 1.2580647}},
      {"keyscubic", {2.893783, 5.1402793, 0.8338742}},
      {"mitchellcubic", {3.0719674, 4.796061, 1.1811206}},
  };
  for (const auto& [kernel, pixels] : results) {
    EXPECT_TENSOR(RunOp("ScaleAndTranslate", ScaledRow({1, 8, 2, 0, 5}, 3, 0.7F, 0.1F),
                        {{"kernel_type", kernel}}),
                  RowOfPixels(pixels))
        << kernel;
  }
}

TEST(ScaleAndTranslateTest, WhatComesFromOutsideTheImageIsZero) {
  EXPECT_TENSOR(RunOp("ScaleAndTranslate", ScaledRow({1, 2, 3}, 5, 1, 1), {{"kernel_type", "Box"}}),
                RowOfPixels({0, 1, 2, 3, 0}));
  EXPECT_TENSOR(RunOp("ScaleAndTranslate", ScaledRow({1, 2}, 2, 1, NAN)), RowOfPixels({0, 0}));
  EXPECT_TENSOR(RunOp("ScaleAndTranslate", ScaledRow({1, 2}, 2, 1e-30F)), RowOfPixels({0, 0}));
}

TEST(ScaleAndTranslateTest, TheGradientOpSpreadsEachPixelByTheSameWeights) {
  auto inputs = ScaledRow({7, 14}, 0, 0.5);
  inputs[1] = Iota({1, 1, 4, 1});
  EXPECT_TENSOR(RunOp("ScaleAndTranslateGrad", inputs, {{"kernel_type", "triangle"}}),
                RowOfPixels({3, 5, 7, 6}));
}

TEST(ScaleAndTranslateTest, RejectsBadInput) {
  auto inputs = ScaledRow({1}, 1, 0);
  EXPECT_ERROR(OpStatus("ScaleAndTranslate", inputs), InvalidArgument, "must be positive");
  EXPECT_ERROR(OpStatus("ScaleAndTranslate", inputs, {{"kernel_type", "cubic"}}), InvalidArgument,
               "keyscubic, mitchellcubic; found 'cubic'");
  inputs[3] = Scalar(0.0F);
  EXPECT_ERROR(OpStatus("ScaleAndTranslate", inputs), InvalidArgument, "translation");
}

}  // namespace
}  // namespace graphrun::test
