#include <cmath>

#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, AbsorbPaddingOfTheImageOnly) {
  const std::string x = Feed("x", {2, 5, 6, 4});
  const auto padded = [&](int32 batch, const std::string& filter) {
    const std::string pad =
        g.Op("Pad", {x, g.Const(Values<int32>({4, 2}, {batch, 0, 0, 1, 3, 2, 0, 0}))});
    return g.Op("Conv2D", {pad, filter}, {{"strides", Ints{1, 2, 1, 1}}, {"padding", "VALID"}});
  };
  EXPECT_EQ(Optimized({padded(0, Random({3, 3, 4, 2}))}), "_PackedConvolution");
  EXPECT_EQ(Optimized({padded(1, Random({3, 3, 4, 2}))}), "Pad _PackedConvolution");
  const std::string infinite = g.Const(Values<float>({1, 1, 4, 1}, {1, INFINITY, 1, 1}));
  EXPECT_EQ(Optimized({padded(0, infinite)}), "_PackedConvolution");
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
    EXPECT_EQ(Optimized({g.Op("Relu", {cropped(1)})}), "_PackedConvolution");
    EXPECT_EQ(Optimized({cropped(3)}), "SpaceToBatchND _PackedConvolution BatchToSpaceND");
  }
}

TEST_F(Fusions, AbsorbedPaddingIsMultipliedByInfiniteWeights) {
  Tensor weights = RandomTensor(random, {3, 3, 8, 1});
  weights.data<float>()[0] = INFINITY;
  const std::string pad = g.Op(
      "Pad", {Feed("x", {1, 4, 4, 8}), g.Const(Values<int32>({4, 2}, {0, 0, 1, 1, 1, 1, 0, 0}))});
  const std::string y = g.Op("DepthwiseConv2dNative", {pad, g.Const(weights)},
                             {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
  EXPECT_EQ(Optimized({y}), "_PackedConvolution");
}

TEST_F(Fusions, TurnBlocksIntoDilationWhereTheMarginsFollowFromTheSize) {
  const std::string x = Open("x", {-1, -1, -1, 4});
  const std::string blocks = Sizes({2, 3});
  const std::string sides = g.Op("Slice", {g.Op("Shape", {x}), Sizes({1}), Sizes({2})});
  const std::string extra = g.Op("FloorMod", {g.Op("Neg", {sides}), blocks});
  const std::string added = g.Op("Pack", {blocks, g.Op("Add", {blocks, extra})}, {{"axis", 1}});
  const std::string cropped = g.Op("Pack", {Sizes({0, 0}), extra}, {{"axis", 1}});
  const std::string conv =
      g.Op("Conv2D", {g.Op("SpaceToBatchND", {x, blocks, added}), Random({3, 3, 4, 4})},
           {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
  const std::string y = g.Op("Add", {g.Op("BatchToSpaceND", {conv, blocks, cropped}), x});
  EXPECT_EQ(StepsForAnySize(y), "_PackedConvolution");
  EXPECT_EQ(CountGoodCalls(y, {{{1, 6, 6, 4}}, {{2, 7, 5, 4}}, {{1, 1, 1, 4}}, {{0, 3, 3, 4}}}), 4);
}

TEST_F(Fusions, BlocksThatDoNotDivideTheImageAreStillAnError) {
  const std::string blocks = Sizes({2, 2});
  const std::string none = g.Const(Values<int32>({2, 2}, {0, 0, 0, 0}));
  const std::string to_batch = g.Op("SpaceToBatchND", {Open("x", {-1, -1, -1, 4}), blocks, none});
  const std::string conv = g.Op("Conv2D", {to_batch, Random({2, 2, 4, 4})},
                                {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
  const std::string y = g.Op("BatchToSpaceND", {conv, blocks, none});
  EXPECT_EQ(StepsForAnySize(y), "_PackedConvolution");
  EXPECT_EQ(CountGoodCalls(y, {{{1, 6, 6, 4}}, {{1, 7, 6, 4}}, {{1, 4, 8, 4}}, {{1, 2, 4, 4}}}), 3);
}

TEST_F(Fusions, ACausalConvolutionOfASequenceIsOneStep) {
  const std::string x = Open("x", {-1, -1, 8});
  const std::string pad = g.Op("Pad", {x, g.Const(Values<int32>({3, 2}, {0, 0, 2, 0, 0, 0}))});
  for (const int32 axis : {1, 2}) {
    const std::string conv =
        g.Op("Conv2D",
             {g.Op("ExpandDims", {pad, g.Const(Scalar(axis))}),
              Random(axis == 1 ? TensorShape({1, 3, 8, 8}) : TensorShape({3, 1, 8, 8}))},
             {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
    const std::string sequence = g.Op("Squeeze", {conv}, {{"squeeze_dims", Ints{axis}}});
    const std::string y =
        g.Op("Relu", {g.Op("Add", {g.Op("BiasAdd", {sequence, Random({8})}), x})});
    EXPECT_EQ(StepsForAnySize(y), "_PackedConvolution");
    EXPECT_EQ(CountGoodCalls(y, {{{2, 9, 8}}, {{1, 1, 8}}, {{3, 0, 8}}}), 3);
  }
}

TEST_F(Fusions, PackAConvolutionOfVolumes) {
  const std::string conv = g.Op("Conv3D", {Feed("x", {1, 4, 5, 6, 3}), Random({2, 3, 2, 3, 5})},
                                {{"strides", Ints{1, 1, 2, 1, 1}}, {"padding", "SAME"}});
  EXPECT_EQ(Optimized({g.Op("Elu", {g.Op("BiasAdd", {conv, Random({5})})})}),
            "_PackedConvolution3D");
}

TEST_F(Fusions, OnlyAConv2DTakesAnyNumberOfGroups) {
  const std::string x = Open("x", {1, 4, 4, -1});
  const std::vector<std::vector<TensorShape>> calls = {
      {{1, 4, 4, 8}}, {{1, 4, 4, 4}}, {{1, 4, 4, 1}}, {{1, 4, 4, 3}}};
  EXPECT_EQ(CountGoodCalls(g.Op("Conv2D", {x, Random({3, 3, 1, 8})}, kSame), calls), 3);
  EXPECT_EQ(CountGoodCalls(g.Op("DepthwiseConv2dNative", {x, Random({3, 3, 8, 1})}, kSame), calls),
            1);
}

}  // namespace
}  // namespace graphrun::test
