#include <cmath>
#include <limits>

#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, FuseBatchNormResidualAndActivation) {
  const std::string x = Feed("x", {2, 5, 6, 4});
  const std::string main = BatchNorm(g.Op("BiasAdd", {Conv(x), Random({4})}));
  EXPECT_EQ(Optimized({g.Op("Relu", {g.Op("AddV2", {Conv(x), main})})}),
            "_FusedConv2D _FusedConv2D");
}

TEST_F(Passes, FuseSpelledOutBatchNormAndSwishIntoDepthwise) {
  std::string y =
      g.Op("DepthwiseConv2dNative", {Feed("x", {1, 5, 5, 3}), Random({3, 3, 3, 2})}, kSame);
  y = g.Op("Sub", {g.Op("Mul", {Random({1, 1, 1, 6}), y}), Random({})});
  EXPECT_EQ(Optimized({g.Op("Mul", {y, g.Op("Sigmoid", {y})})}), "_FusedDepthwiseConv2dNative");
}

TEST_F(Passes, FuseProductsWithTransposedWeights) {
  const std::string x = Feed("x", {3, 5});
  const auto product = [&] { return g.Op("MatMul", {x, Random({7, 5})}, {{"transpose_b", true}}); };
  EXPECT_EQ(Optimized({product(), g.Op("Mul", {product(), Random({7})})}),
            "_FusedMatMul _FusedMatMul");
}

TEST_F(Passes, FuseBatchedProductsWithOneMatrix) {
  const std::string x = Feed("x", {2, 3, 4, 5});
  const std::string y = g.Op("BatchMatMulV2", {x, Random({7, 5})}, {{"adj_y", true}});
  EXPECT_EQ(Optimized({g.Op("Relu", {g.Op("BiasAdd", {y, Random({7})})})}), "_FusedBatchMatMulV2");
  EXPECT_EQ(Optimized({g.Op("BatchMatMulV2", {x, Random({3, 5, 2})})}), "BatchMatMulV2");
}

TEST_F(Passes, DoNotFuseAwayWhatIsUsedElsewhere) {
  const std::string conv = Conv(Feed("x", {1, 4, 4, 4}));
  const std::string norm = BatchNorm(Conv("x"));
  EXPECT_EQ(Optimized({conv, g.Op("Relu", {conv})}), "_FusedConv2D Relu");
  EXPECT_EQ(Optimized({norm, norm + ":1"}), "_FusedConv2D FusedBatchNormV3");
}

TEST_F(Passes, DoNotFuseWhatBroadcastsOrIsNotFinite) {
  const std::string x = Feed("x", {1, 4, 4, 4});
  EXPECT_EQ(Optimized({g.Op("Mul", {Conv(x), Random({4, 1})})}), "_FusedConv2D Mul");
  EXPECT_EQ(Optimized({g.Op("Mul", {Conv(x), Random({1, 1, 1, 1, 4})})}), "_FusedConv2D Mul");
  EXPECT_EQ(Optimized({g.Op("Add", {Conv(x), Feed("y", {2, 4, 4, 4})})}), "_FusedConv2D Add");
  const std::string infinity = g.Const(Scalar(std::numeric_limits<float>::infinity()));
  EXPECT_EQ(Optimized({g.Op("Mul", {Conv(x), infinity})}), "_FusedConv2D Mul");
}

TEST_F(Passes, FusedActivationsKeepNanAndInfinityOnEveryThread) {
  const float infinity = std::numeric_limits<float>::infinity();
  const std::string x = Feed("x", {1, 32, 32, 16});
  const absl::Span<float> values = feeds[0].second.values<float>();
  for (const char* activation : {"Relu", "Relu6", "LeakyRelu", "Elu", "Tanh", "Sigmoid"}) {
    const std::string y = g.Op(activation, {g.Op("Add", {Conv(x, 16), x})});
    for (float* place : {&values.front(), &values.back()}) {
      for (const float special : {std::nanf(""), infinity, -infinity, 0.F}) {
        *place = special;
        EXPECT_EQ(Optimized({y}), "_FusedConv2D") << activation << " on " << special;
      }
    }
  }
}

// These shapes suit Winograd's algorithm when fused, and the direct one is its twin.
TEST_F(Passes, WideConvolutionsMatchTheDirectAlgorithm) {
  for (int trial = 0; trial < 24; ++trial) {
    g = TestGraph();
    feeds.clear();
    const auto pick = [this](int64_t low, int64_t high) { return RandomInt(random, low, high); };
    const int64_t in = 8 * pick(4, 7);
    const int64_t out = 8 * pick(4, 7);
    const int64_t longest = trial % 6 == 0 ? 70 : 14;  // The long ones take several blocks.
    const Ints pads = {0, 0, pick(0, 2), pick(0, 2), pick(0, 2), pick(0, 2), 0, 0};
    const TensorShape x = {pick(1, 2), pick(longest - 4, longest), pick(10, 31), in};
    const TensorShape y = {x.dim_size(0), x.dim_size(1) + pads[2] + pads[3] - 2,
                           x.dim_size(2) + pads[4] + pads[5] - 2, out};
    const std::string conv =
        g.Op("Conv2D", {Feed("x", x), Random({3, 3, in, out})},
             {{"strides", Ints{1, 1, 1, 1}}, {"padding", "EXPLICIT"}, {"explicit_paddings", pads}});
    std::string result = BatchNorm(conv, out);
    if (trial % 2 == 0) result = g.Op("Relu", {g.Op("Add", {result, Feed("y", y)})});
    const float specials[] = {0, 0, 0, std::nanf(""), std::numeric_limits<float>::infinity()};
    feeds[0].second.values<float>()[pick(0, x.num_elements() - 1)] = specials[trial % 5];
    EXPECT_EQ(Optimized({result}), "_FusedConv2D") << "trial " << trial;
  }
}

TEST_F(Passes, FuseAConvolutionOfAnEmptyImage) {
  const AttrMap padded = {{"strides", Ints{1, 1, 1, 1}},
                          {"padding", "EXPLICIT"},
                          {"explicit_paddings", Ints{0, 0, 1, 1, 0, 0, 0, 0}}};
  const std::string conv = g.Op("Conv2D", {Feed("x", {1, 0, 2, 3}), Random({1, 1, 3, 4})}, padded);
  const std::string sum =
      g.Op("Add", {g.Op("BiasAdd", {conv, Random({4})}), Feed("y", {1, 2, 2, 4})});
  EXPECT_EQ(Optimized({g.Op("Relu", {sum})}), "_FusedConv2D");
}

}  // namespace
}  // namespace graphrun::test
