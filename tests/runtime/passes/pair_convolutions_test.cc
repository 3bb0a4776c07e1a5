#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, PairAConvolutionWithTheDepthwiseOneThatAloneReadsIt) {
  for (const int64_t channels : {16, 5}) {  // The second is not tiled together.
    const std::string conv =
        g.Op("Relu6", {Conv(Feed(StrCat("x", channels), {2, 9, 8, channels}), channels)});
    const std::string y = g.Op("DepthwiseConv2dNative", {conv, Random({3, 3, channels, 1})}, kSame);
    EXPECT_EQ(Optimized({g.Op("Elu", {BatchNorm(y, channels)})}), "_ConvolutionPair");
    EXPECT_EQ(Optimized({y, conv}), "_PackedConvolution _PackedConvolution");
  }
}

TEST_F(Fusions, PairConvolutionsOfAnySizeAndAGroupedOneThatIsDepthwise) {
  const std::string wide =
      g.Op("Conv2D", {Open("x", {-1, -1, -1, 4}), Random({1, 1, 4, 16})}, kSame);
  const std::string y = g.Op("Conv2D", {g.Op("Relu", {wide}), Random({3, 3, 1, 16})}, kSame);
  EXPECT_EQ(StepsForAnySize(y), "_ConvolutionPair");
  EXPECT_EQ(CountGoodCalls(y, {{{1, 9, 8, 4}}, {{3, 2, 1, 4}}, {{0, 3, 3, 4}}, {{1, 0, 3, 4}}}), 4);
}

}  // namespace
}  // namespace graphrun::test
