#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

AttrMap With(AttrMap attrs, const AttrMap& more) {
  for (const auto& [name, value] : more) attrs.Set(name, value);
  return attrs;
}

const X kFeatureMaps({2, 5, 4, 2});
const X kChannelsFirst({2, 2, 5, 4});
const X kVolumes({1, 3, 4, 3, 2});
const X kFilter({2, 3, 2, 2});
const X kFilter3D({2, 2, 2, 2, 3});
const X kFiltered3D({1, 3, 2, 3, 3});

const AttrMap kSame = {
    {"ksize", Ints{1, 3, 2, 1}}, {"strides", Ints{1, 2, 2, 1}}, {"padding", "SAME"}};
const AttrMap kStrided = {{"strides", Ints{1, 2, 2, 1}}, {"padding", "SAME"}};
const AttrMap kDilated = {
    {"strides", Ints{1, 1, 1, 1}}, {"dilations", Ints{1, 2, 1, 1}}, {"padding", "VALID"}};
const AttrMap kExplicit = {{"strides", Ints{1, 1, 2, 2}},
                           {"padding", "EXPLICIT"},
                           {"explicit_paddings", Ints{0, 0, 0, 0, 1, 0, 1, 1}},
                           {"data_format", "NCHW"}};
const AttrMap kStrided3D = {{"strides", Ints{1, 1, 2, 1, 1}}, {"padding", "SAME"}};
const AttrMap kSame3D = With(kStrided3D, {{"ksize", Ints{1, 2, 2, 2, 1}}});
const AttrMap kWindowFirst = {{"ksize", Ints{1, 1, 2, 3}}};

const GradientCases kConvolutions(
    "Convolution", kReal,
    {
        {"Conv2D", {kFeatureMaps, kFilter}, kStrided},
        {"Conv2D", {kFeatureMaps, kFilter}, kDilated},
        {"Conv2D", {kChannelsFirst, kFilter}, kExplicit},
        {"Conv2D", {kFeatureMaps, X({2, 2, 1, 4})}, kStrided},  // Two groups.
        {"Conv2DBackpropInput", {Ints{5, 4}, kFilter, X({2, 3, 2, 2})}, kStrided},
        {"DepthwiseConv2dNative", {kFeatureMaps, kFilter}, kStrided},
        {"DepthwiseConv2dNative", {kFeatureMaps, kFilter}, kDilated},
        {"DepthwiseConv2dNative", {kChannelsFirst, kFilter}, kExplicit},
        {"Conv3D", {kVolumes, kFilter3D}, kStrided3D},
        {"Conv3DBackpropInput", {kVolumes, kFilter3D, kFiltered3D}, kStrided3D},
        {"Conv3DBackpropFilter", {kVolumes, kFilter3D, kFiltered3D}, kStrided3D},
    });

const GradientCases kPools(
    "Pool", kReal,
    {
        {"AvgPool", {kFeatureMaps}, kSame},
        {"AvgPool3D", {kVolumes}, kSame3D},
        {"MaxPool", {kFeatureMaps}, kSame},
        {"MaxPool", {kChannelsFirst}, With(kExplicit, kWindowFirst)},
        {"MaxPoolV2", {kFeatureMaps, Ints{1, 3, 2, 1}, Ints{1, 1, 2, 1}}, {{"padding", "VALID"}}},
        {"MaxPoolWithArgmax", {kFeatureMaps}, With(kSame, {{"Targmax", DT_INT32}})},
        {"MaxPoolWithArgmax", {kFeatureMaps}, With(kSame, {{"include_batch_in_index", true}})},
        {"MaxPoolGradGrad", {kFeatureMaps, X({2, 3, 2, 2}), kFeatureMaps}, kSame},
        {"MaxPoolGradGradV2",
         {kFeatureMaps, X({2, 3, 2, 2}), kFeatureMaps, Ints{1, 3, 2, 1}, Ints{1, 2, 2, 1}},
         {{"padding", "SAME"}}},
    });

Names SecondGradientOfPool3D(TestGraph& graph, const Names& in) {
  return {graph.Op("MaxPool3DGradGrad", {in[0], graph.Op("MaxPool3D", {in[0]}, kSame3D), in[1]},
                   kSame3D)};
}

const GradientCases kFloatPools(
    "Pool", kFloat,
    {
        {"MaxPool3D", {X({1, 3, 4, 3, 2}, -2, 2)}, kSame3D},
        {"MaxPool3DGradGrad", {X({1, 3, 4, 3, 2}, -2, 2), kVolumes}, SecondGradientOfPool3D},
    });

const GradientCases kResizes(
    "Resize", kReal,
    {
        {"ResizeBilinear", {kFeatureMaps, Ints{7, 3}}},
        {"ResizeBilinear", {kFeatureMaps, Ints{3, 9}}, {{"align_corners", true}}},
        {"ResizeBilinear", {kFeatureMaps, Ints{8, 3}}, {{"half_pixel_centers", true}}},
        {"ResizeBicubic", {kFeatureMaps, Ints{7, 3}}},
        {"ResizeBicubic", {kFeatureMaps, Ints{3, 9}}, {{"half_pixel_centers", true}}},
        {"ResizeNearestNeighbor", {kFeatureMaps, Ints{7, 3}}},
        {"ResizeNearestNeighbor", {kFeatureMaps, Ints{3, 9}}, {{"align_corners", true}}},
        {"ResizeNearestNeighbor", {kFeatureMaps, Ints{8, 3}}, {{"half_pixel_centers", true}}},
    });

const AttrMap kPatches = {
    {"strides", Ints{1, 1, 2, 1}}, {"rates", Ints{1, 2, 1, 1}}, {"padding", "SAME"}};

const GradientCases kPatchOps(
    "Patch", kReal,
    {
        {"ExtractImagePatches", {kFeatureMaps}, With(kPatches, {{"ksizes", Ints{1, 2, 3, 1}}})},
        {"ExtractVolumePatches", {kVolumes}, With(kStrided3D, {{"ksizes", Ints{1, 2, 3, 1, 1}}})},
        // The weights are too small to bring two sums close.
        {"Dilation2D", {kFeatureMaps, X({2, 3, 2}, 0, 0.005)}, kPatches, {.order = 1}},
    });

}  // namespace
}  // namespace graphrun::test
