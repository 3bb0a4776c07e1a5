#include <cmath>
#include <limits>

#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, FuseBatchNormResidualAndActivation) {
  const std::string x = Feed("x", {2, 5, 6, 4});
  const std::string main = BatchNorm(g.Op("BiasAdd", {Conv(x), Random({4})}));
  EXPECT_EQ(Optimized({g.Op("Relu", {g.Op("AddV2", {Conv(x), main})})}),
            "_PackedConvolution _PackedConvolution");
}

TEST_F(Passes, FuseSpelledOutBatchNormAndSwishIntoDepthwise) {
  std::string y =
      g.Op("DepthwiseConv2dNative", {Feed("x", {1, 5, 5, 3}), Random({3, 3, 3, 2})}, kSame);
  y = g.Op("Sub", {g.Op("Mul", {Random({1, 1, 1, 6}), y}), Random({})});
  EXPECT_EQ(Optimized({g.Op("Mul", {y, g.Op("Sigmoid", {y})})}), "_PackedConvolution");
}

TEST_F(Passes, FuseProductsWithTransposedWeights) {
  const std::string x = Feed("x", {3, 5});
  const auto product = [&] { return g.Op("MatMul", {x, Random({7, 5})}, {{"transpose_b", true}}); };
  EXPECT_EQ(Optimized({product(), g.Op("Mul", {product(), Random({7})})}),
            "_PackedContraction _PackedContraction");
}

TEST_F(Passes, FuseBatchedProductsWithOneMatrix) {
  const std::string x = Feed("x", {2, 3, 4, 5});
  const std::string y = g.Op("BatchMatMulV2", {x, Random({7, 5})}, {{"adj_y", true}});
  EXPECT_EQ(Optimized({g.Op("Relu", {g.Op("BiasAdd", {y, Random({7})})})}), "_PackedContraction");
  EXPECT_EQ(Optimized({g.Op("BatchMatMulV2", {x, Random({3, 5, 2})})}), "_Contraction");
}

TEST_F(Passes, DoNotFuseAwayWhatIsUsedElsewhere) {
  const std::string conv = Conv(Feed("x", {1, 4, 4, 4}));
  const std::string norm = BatchNorm(Conv("x"));
  EXPECT_EQ(Optimized({conv, g.Op("Relu", {conv})}), "_PackedConvolution Relu");
  EXPECT_EQ(Optimized({norm, norm + ":1"}), "_PackedConvolution FusedBatchNormV3");
}

TEST_F(Passes, DoNotFuseWhatBroadcastsOrIsNotFinite) {
  const std::string x = Feed("x", {1, 4, 4, 4});
  EXPECT_EQ(Optimized({g.Op("Mul", {Conv(x), Random({4, 1})})}), "_PackedConvolution Mul");
  EXPECT_EQ(Optimized({g.Op("Mul", {Conv(x), Random({1, 1, 1, 1, 4})})}), "_PackedConvolution Mul");
  EXPECT_EQ(Optimized({g.Op("Add", {Conv(x), Feed("y", {2, 4, 4, 4})})}), "_PackedConvolution Add");
  const std::string infinity = g.Const(Scalar(std::numeric_limits<float>::infinity()));
  EXPECT_EQ(Optimized({g.Op("Mul", {Conv(x), infinity})}), "_PackedConvolution");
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
        EXPECT_EQ(Optimized({y}), "_PackedConvolution") << activation << " on " << special;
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
    EXPECT_EQ(Optimized({result}), "_PackedConvolution") << "trial " << trial;
  }
}

TEST_F(Passes, FuseAConvolutionOfAnEmptyImage) {
  const AttrMap padded = {{"strides", Ints{1, 1, 1, 1}},
                          {"padding", "EXPLICIT"},
                          {"explicit_paddings", Ints{0, 0, 1, 1, 0, 0, 0, 0}}};
  const std::string conv = g.Op("Conv2D", {Feed("x", {1, 0, 2, 3}), Random({1, 1, 3, 4})}, padded);
  const std::string sum =
      g.Op("Add", {g.Op("BiasAdd", {conv, Random({4})}), Feed("y", {1, 2, 2, 4})});
  EXPECT_EQ(Optimized({g.Op("Relu", {sum})}), "_PackedConvolution");
}

TEST_F(Fusions, AnAddendMayTurnOutToBeBroadcast) {
  const std::string product = g.Op("MatMul", {Open("x", {-1, 4}), Random({4, 3})});
  const std::string sum = g.Op("AddV2", {g.Op("Mul", {product, Random({3})}), Open("z", {-1, 3})});
  const std::string y = g.Op("Tanh", {g.Op("BiasAdd", {sum, Random({3})})});
  EXPECT_EQ(StepsForAnySize(y), "_PackedContraction");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 4}, {2, 3}},
                               {{5, 4}, {5, 3}},
                               {{5, 4}, {1, 3}},
                               {{1, 4}, {6, 3}},
                               {{0, 4}, {1, 3}},
                               {{2, 4}, {3, 3}}}),
            5);
}

TEST_F(Fusions, AnErrorOfAResidualSumNamesTheSum) {
  const std::string product = g.Op("MatMul", {Hidden("x", {2, 4}), Random({4, 3})});
  const std::string y = g.Add("sum", "AddV2", {product, Hidden("z", {3, 3})});
  const std::string message(g.Run(feeds, {y}).status().message());
  EXPECT_TRUE(message.starts_with("node 'sum' (AddV2): ")) << message;
}

TEST_F(Fusions, AnyFunctionOfTheResultAloneIsAnActivation) {
  const std::string x = g.Op("BiasAdd", {Conv(Feed("x", {1, 20, 20, 4})), Random({4})});
  const auto times = [&](float factor, const std::string& value) {
    return g.Op("Mul", {g.Const(Scalar(factor)), value});
  };
  const std::string tail = g.Op("Erfc", {times(std::sqrt(0.5F), g.Op("Neg", {x}))});
  const std::string gelu = g.Op("Mul", {times(0.5F, x), tail});
  EXPECT_EQ(Optimized({gelu}), "_PackedConvolution");
  EXPECT_EQ(Optimized({g.Op("Mul", {x, g.Op("Sigmoid", {times(1, x)})})}), "_PackedConvolution");
  EXPECT_EQ(Optimized({gelu, tail}), "_PackedConvolution _FusedElementwise");
}

TEST_F(Fusions, FuseWithinABranchAndLeaveTheOtherDead) {
  const std::string x = Feed("x", {2, 4});
  feeds.emplace_back(g.Placeholder("p", TensorShape(), DT_BOOL), Scalar(true));
  const auto enter = [&](const std::string& value) { return g.Op("Switch", {value, "p"}); };
  const std::string input = enter(x);
  const std::string product = g.Op("MatMul", {input + ":1", enter(Random({4, 4})) + ":1"});
  const std::string sum = g.Op("Add", {g.Op("BiasAdd", {product, enter(Random({4})) + ":1"}), x});
  const std::string y = g.Op("Merge", {g.Op("Relu", {sum}), input + ":0"});
  for (const bool is_taken : {true, false}) {
    feeds.back().second = Scalar(is_taken);
    EXPECT_EQ(Optimized({y, y + ":1"}), "Switch Switch Identity _PackedContraction Merge");
  }
}

TEST_F(Fusions, AProductDoesNotWaitForAnAddendWhileItsInputIsAssigned) {
  const std::string variable = g.Variable("v", {2, 2});
  const std::string value = g.Op("Identity", {g.Op("Assign", {variable, Random({2, 2})})});
  const std::string product = g.Op("MatMul", {value, Random({2, 2})});
  const std::string later = g.Op("Assign", {variable, Random({2, 2})});
  const std::string y = g.Op("Add", {product, g.Op("Neg", {later})});
  CallGraph call = g.Call(feeds, {y});
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  EXPECT_NE(OpsOf(call).find("_PackedContraction"), std::string::npos);
  EXPECT_NE(call.results->input(0).node->op(), "_PackedContraction");
}

}  // namespace
}  // namespace graphrun::test
