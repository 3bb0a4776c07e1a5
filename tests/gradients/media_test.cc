#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const X kPhotos({2, 4, 5, 2});
// The second is flipped, and partly outside its image. No sample is near a pixel's centre.
const X kBoxes = X({2, 4}).Holding({0.1, 0.15, 0.8, 0.9, 0.9, -0.2, 0.2, 0.6});
const Ints kBoxImages = {1, 0};
const CaseOptions kFirstOrder = {.order = 1};

// So many levels that a difference quotient does not notice the rounding.
const AttrMap kFine = {{"num_bits", 16}};
const X kPartlyClamped = X({3, 2}).Holding({-0.5, 0.05, 0.1, -0.6, 0.7, 0.4});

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
        {"AdjustContrastv2", {kPhotos, X({}, 1, 2)}},
    });

const GradientCases kFakeQuantization("FakeQuant", kFloat,
                                      {
                                          {"FakeQuantWithMinMaxArgs",
                                           {kPartlyClamped},
                                           {{"num_bits", 16}, {"min", -0.2f}, {"max", 0.2f}},
                                           kFirstOrder},
                                          {"FakeQuantWithMinMaxVars",
                                           {kPartlyClamped, X({}, -0.3, -0.2), X({}, 0.2, 0.3)},
                                           kFine,
                                           kFirstOrder},
                                          {"FakeQuantWithMinMaxVarsPerChannel",
                                           {kPartlyClamped, X({2}, -0.3, -0.2), X({2}, 0.2, 0.3)},
                                           kFine,
                                           kFirstOrder},
                                      });

const X kSignal({2, 3, 2, 4});
const X kRealSignal = kSignal.As(DT_DOUBLE);
const AttrMap kWide = {{"Treal", DT_DOUBLE}, {"Tcomplex", DT_COMPLEX128}};

const GradientCases kTransforms("Fourier", kComplex,
                                {
                                    {"FFT", {kSignal}},
                                    {"FFT2D", {kSignal}},
                                    {"FFT3D", {kSignal}},
                                    {"IFFT", {kSignal}},
                                    {"IFFT2D", {kSignal}},
                                    {"IFFT3D", {kSignal}},
                                    {"RFFT", {kRealSignal, Ints{4}}, kWide},
                                    {"RFFT", {kRealSignal, Ints{3}}, kWide},
                                    {"RFFT2D", {kRealSignal, Ints{2, 3}}, kWide},
                                    {"RFFT3D", {kRealSignal, Ints{2, 2, 4}}, kWide},
                                    {"IRFFT", {kSignal, Ints{6}}, kWide},
                                    {"IRFFT", {kSignal, Ints{5}}, kWide},
                                    {"IRFFT2D", {kSignal, Ints{2, 7}}, kWide},
                                    {"IRFFT3D", {kSignal, Ints{3, 2, 4}}, kWide},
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

const X kLowLimits({2}, -0.3, -0.2);
const X kHighLimits({2}, 0.3, 0.4);
const AttrMap kFineRange = {{"num_bits", 60}, {"range_given", true}, {"axis", 1}};

const GradientCases kColorsAndLevels(
    "Media", kReal,
    {
        {"RGBToHSV", {X({2, 4, 3}, 0.1, 1)}},
        {"HSVToRGB", {X({2, 4, 3}, 0.02, 1)}},
        {"QuantizeAndDequantize", {kPartlyClamped}, {{"num_bits", 60}}},
        {"QuantizeAndDequantizeV2",
         {X({3, 2}, -0.2, 0.2), kLowLimits.Fixed(), kHighLimits.Fixed()},
         kFineRange},
        {"QuantizeAndDequantizeV3", {kPartlyClamped, Scalar(-1.0), Scalar(1.0), 60}},
        {"QuantizeAndDequantizeV4",
         {kPartlyClamped, kLowLimits.Fixed(), kHighLimits.Fixed()},
         kFineRange},
        {"CTCLoss",
         {X({4, 2, 3}), Values<int64>({3, 2}, {0, 0, 0, 1, 1, 0}), Ints{1, 1, 0}, Ints{4, 3}},
         {},
         {.outputs = {0}, .order = 1}},
    });

}  // namespace
}  // namespace graphrun::test
