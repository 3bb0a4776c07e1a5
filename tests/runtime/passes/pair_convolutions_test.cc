#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, PairAConvolutionWithTheDepthwiseOneThatAloneReadsIt) {
  for (const int64_t channels : {16, 5}) {  // The second is not tiled together.
    const std::string conv =
        g.Op("Relu6", {Conv(Feed(StrCat("x", channels), {2, 9, 8, channels}), channels)});
    const std::string y = g.Op("DepthwiseConv2dNative", {conv, Random({3, 3, channels, 1})}, kSame);
    EXPECT_EQ(Optimized({g.Op("Elu", {BatchNorm(y, channels)})}), "_FusedConvPair");
    EXPECT_EQ(Optimized({y, conv}), "_FusedConv2D _FusedDepthwiseConv2dNative");
  }
}

}  // namespace
}  // namespace graphrun::test
