#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(RandomCropTest, CutsAWindow) {
  const Tensor crop = RunOp("RandomCrop", {Iota({4, 5, 1}), Vector<int64>({2, 2})}, {{"seed", 3}});
  const float first = *crop.data<float>();
  EXPECT_TENSOR(crop, Values({2, 2, 1}, {first, first + 1, first + 5, first + 6}));
  EXPECT_ERROR(OpStatus("RandomCrop", {Iota({4, 5, 1}), Vector<int64>({5, 2})}), FailedPrecondition,
               "no crop");
}

TEST(DrawBoundingBoxesTest, LeavesOutTheEdgesBeyondTheImage) {
  const Tensor black = Numbers(DT_FLOAT, {1, 3, 3, 1}, std::vector<double>(9));
  const Tensor boxes = Values<float>({1, 3, 4}, {0, 0.5, 9, 9, 1, 0, 0, 0, NAN, 0, 1, 1});
  EXPECT_TENSOR(RunOp("DrawBoundingBoxes", {black, boxes}),
                Values<float>({1, 3, 3, 1}, {0, 1, 1, 0, 1, 0, 0, 1, 0}));
  EXPECT_TENSOR(RunOp("DrawBoundingBoxesV2", {black, boxes, Values({1, 1}, {7.F})}),
                Values<float>({1, 3, 3, 1}, {0, 7, 7, 0, 7, 0, 0, 7, 0}));
}

TEST(ExtractGlimpseTest, TheVersionsPlaceAWindowByItsCentreAndByItsCorner) {
  const std::vector<Tensor> inputs = {Iota({1, 3, 3, 1}), Vector({2, 2}),
                                      Values({1, 2}, {1.F, 2.F})};
  const AttrMap attrs = {
      {"centered", false}, {"normalized", false}, {"uniform_noise", false}, {"noise", "zero"}};
  EXPECT_TENSOR(RunOp("ExtractGlimpse", inputs, attrs), Values<float>({1, 2, 2, 1}, {1, 2, 4, 5}));
  EXPECT_TENSOR(RunOp("ExtractGlimpseV2", inputs, attrs),
                Values<float>({1, 2, 2, 1}, {5, 0, 8, 0}));
}

TEST(ExtractGlimpseTest, NoiseSpansTheImagesValues) {
  for (const char* noise : {"uniform", "gaussian"}) {
    const Tensor glimpse =
        RunOp("ExtractGlimpseV2",
              {Values({1, 1, 2, 1}, {3.F, 5.F}), Vector({9, 9}), Values({1, 2}, {50.F, 0.F})},
              {{"uniform_noise", false}, {"noise", noise}});
    const auto [low, high] = std::ranges::minmax(glimpse.values<float>());
    EXPECT_TRUE(low >= 3 && low < 3.2 && high > 4.8 && high <= 5) << noise;
  }
}

TEST(SampleDistortedBoundingBoxTest, KeepsToItsConstraints) {
  const Tensor size = Vector({100, 200, 3});
  const Tensor object = Values<float>({1, 1, 4}, {0.4, 0.4, 0.6, 0.6});
  const AttrMap attrs = {{"area_range", std::vector<float>{0.2, 0.3}}};
  for (int seed = 0; seed < 20; ++seed) {
    const auto window = RunOpOutputs("StatelessSampleDistortedBoundingBox",
                                     {size, object, Scalar(1.F), Vector({seed, 1})}, attrs);
    const Dims begin = IntegerValues(window[0]);
    const Dims extent = IntegerValues(window[1]);
    EXPECT_TRUE(extent[0] * extent[1] >= 4000 && extent[0] * extent[1] <= 6000) << seed;
    EXPECT_TRUE(begin[0] <= 40 && begin[0] + extent[0] >= 60) << seed;
    EXPECT_TRUE(begin[1] <= 80 && begin[1] + extent[1] >= 120) << seed;
  }
  EXPECT_TENSOR(RunOpOutputs("SampleDistortedBoundingBoxV2", {size, object, Scalar(2.F)})[1],
                Vector({100, 200, -1}));
  EXPECT_ERROR(OpStatus("SampleDistortedBoundingBox", {size, Iota({1, 0, 4})}), InvalidArgument,
               "no boxes");
}

TEST(GenerateBoundingBoxProposalsTest, MovesClipsFiltersAndSuppresses) {
  const Tensor anchors =
      Values<float>({1, 1, 16}, {0, 0, 10, 10, 0, 1, 10, 10, 20, 20, 30, 30, 0, 0, 1, 1});
  const Tensor deltas =
      Values<float>({1, 1, 1, 16}, {0, 0, 0, 0, 0, 0, 0, 0, 0.5, 0, 0, std::log(2.F), 0, 0, 0, 0});
  const auto proposals = RunOpOutputs(
      "GenerateBoundingBoxProposals",
      {Values<float>({1, 1, 1, 4}, {0.8, 0.7, 0.6, 0.9}), deltas,
       Values<float>({1, 5}, {32, 40, 1, 0, 0}), anchors, Scalar(0.5F), Scalar(4), Scalar(2.F)},
      {{"post_nms_topn", 3}});
  EXPECT_TENSOR(proposals[0], Values<float>({1, 3, 4}, {0, 0, 10, 10, 25, 15, 32, 35, 0, 0, 0, 0}));
  EXPECT_TENSOR(proposals[1], Values<float>({1, 3}, {0.8, 0.6, 0}));
}

}  // namespace
}  // namespace graphrun::test
