#include <cmath>

#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, AbsorbPaddingOfTheImageOnly) {
  const std::string x = Feed("x", {2, 5, 6, 4});
  const auto padded = [&](int32 batch, const std::string& filter) {
    const std::string pad =
        g.Op("Pad", {x, g.Const(Values<int32>({4, 2}, {batch, 0, 0, 1, 3, 2, 0, 0}))});
    return g.Op("Conv2D", {pad, filter}, {{"strides", Ints{1, 2, 1, 1}}, {"padding", "VALID"}});
  };
  EXPECT_EQ(Optimized({padded(0, Random({3, 3, 4, 2}))}), "_FusedConv2D");
  EXPECT_EQ(Optimized({padded(1, Random({3, 3, 4, 2}))}), "Pad _FusedConv2D");
  const std::string infinite = g.Const(Values<float>({1, 1, 4, 1}, {1, INFINITY, 1, 1}));
  EXPECT_EQ(Optimized({padded(0, infinite)}), "Pad _FusedConv2D");
}

TEST_F(Passes, TurnBlocksIntoDilation) {
  const std::string block = g.Const(Vector<int32>({2, 3}));
  const std::string to_batch =
      g.Op("SpaceToBatchND",
           {Feed("x", {2, 9, 10, 8}), block, g.Const(Values<int32>({2, 2}, {2, 3, 3, 5}))});
  for (const std::string op : {"Conv2D", "DepthwiseConv2dNative"}) {
    const std::string conv = g.Op(op, {to_batch, Random({3, 3, 8, 1})},
                                  {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
    const auto cropped = [&](int32 top) {
      return g.Op("BatchToSpaceND", {conv, block, g.Const(Values<int32>({2, 2}, {top, 1, 0, 2}))});
    };
    EXPECT_EQ(Optimized({g.Op("Relu", {cropped(1)})}), "_Fused" + op);
    EXPECT_EQ(Optimized({cropped(3)}), "SpaceToBatchND _Fused" + op + " BatchToSpaceND");
  }
}

}  // namespace
}  // namespace graphrun::test
