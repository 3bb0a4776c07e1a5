#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const X kPhotos({2, 4, 5, 2});
// The second is flipped, and partly outside its image. No sample is near a pixel's centre.
const X kBoxes = X({2, 4}).Holding({0.1, 0.15, 0.8, 0.9, 0.9, -0.2, 0.2, 0.6});
const Ints kBoxImages = {1, 0};
const CaseOptions kFirstOrder = {.order = 1};

const GradientCases kImageOps(
    "Image", kFloat,
    {
        {"CropAndResize", {kPhotos, kBoxes, kBoxImages, Ints{3, 2}}, {}, kFirstOrder},
        {"CropAndResize", {kPhotos, kBoxes, kBoxImages, Ints{1, 1}}, {}, kFirstOrder},
        {"CropAndResize",
         {Iota({2, 4, 5, 1}, DT_UINT8), kBoxes, kBoxImages, Ints{3, 2}},
         {},
         kFirstOrder},
        {"CropAndResize",
         {kPhotos.As(DT_DOUBLE), kBoxes.Fixed(), kBoxImages, Ints{3, 2}},
         {{"extrapolation_value", 2.f}}},
        {"CropAndResize",
         {kPhotos, X({2, 4}).Holding({0.1, 0.15, 0.8, 0.93, 0.9, -0.2, 0.2, 0.57}), kBoxImages,
          Ints{3, 2}},
         {{"method", "nearest"}}},
        {"CropAndResizeGradImage",
         {X({2, 3, 2, 2}), kBoxes, kBoxImages, Ints{2, 4, 5, 2}},
         {{"T", DT_FLOAT}},
         kFirstOrder},
        {"ScaleAndTranslate",
         {kPhotos, Ints{2, 6}, Vector<float>({0.5, 1.3}), Vector<float>({0.2, -1})}},
        {"ScaleAndTranslate",
         {kPhotos.As(DT_DOUBLE), Ints{2, 3}, Vector<float>({0.5, 0.6}), Vector<float>({0, 0})},
         {{"kernel_type", "keyscubic"}, {"antialias", false}}},
        {"AdjustContrastv2", {kPhotos, X({}, 1, 2)}},
    });

// Some samples are outside the image on each side, and none is near a pixel's centre or edge.
const X kMaps = X({2, 8}).Holding({3.05, 1.1, -1.8, 0.05, 3.1, -0.85, 0.001, 0.002,  //
                                   -4.05, 0.1, 6.25, 1.05, -2.1, 3.25, -0.001, 0.001});
const Tensor kSharedMap = Values<float>({1, 8}, {0.9, 2.4, -6.5, -3.3, 0.7, 9.1, -0.5, 0.1});

GradientCase Warp(const char* interpolation, const char* fill_mode) {
  return {"ImageProjectiveTransformV3",
          {kPhotos, kMaps, Ints{2, 3}, X({})},
          {{"interpolation", interpolation}, {"fill_mode", fill_mode}}};
}

// This map reaches far outside, and has a point at infinity.
GradientCase FarWarp(const char* interpolation, const char* fill_mode) {
  return {"ImageProjectiveTransformV2",
          {kPhotos, kSharedMap, Ints{4, 6}},
          {{"interpolation", interpolation}, {"fill_mode", fill_mode}}};
}

const GradientCases kWarps("Image", kFloat,
                           {
                               Warp("NEAREST", "CONSTANT"),
                               Warp("NEAREST", "NEAREST"),
                               Warp("NEAREST", "REFLECT"),
                               Warp("NEAREST", "WRAP"),
                               Warp("BILINEAR", "CONSTANT"),
                               Warp("BILINEAR", "NEAREST"),
                               Warp("BILINEAR", "REFLECT"),
                               Warp("BILINEAR", "WRAP"),
                               FarWarp("NEAREST", "CONSTANT"),
                               FarWarp("NEAREST", "NEAREST"),
                               FarWarp("NEAREST", "REFLECT"),
                               FarWarp("NEAREST", "WRAP"),
                               FarWarp("BILINEAR", "CONSTANT"),
                               FarWarp("BILINEAR", "NEAREST"),
                               FarWarp("BILINEAR", "REFLECT"),
                               FarWarp("BILINEAR", "WRAP"),
                           });

const GradientCases kColors("Color", kReal,
                            {
                                {"RGBToHSV", {X({2, 4, 3}, 0.1, 1)}},
                                {"HSVToRGB", {X({2, 4, 3}, 0.02, 1)}},
                            });

}  // namespace
}  // namespace graphrun::test
