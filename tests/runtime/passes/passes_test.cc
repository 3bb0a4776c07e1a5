#include "runtime/passes/passes.h"

#include <cmath>
#include <limits>

#include "runtime/core/weight_cache.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

const AttrMap kSame = {{"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}};

class Passes : public ::testing::Test {
 protected:
  std::string Random(const TensorShape& shape) { return g.Const(RandomTensor(random, shape)); }

  std::string Feed(const std::string& name, const TensorShape& shape) {
    feeds.emplace_back(g.Placeholder(name, PartialTensorShape()), RandomTensor(random, shape));
    return name;
  }

  std::string Conv(const std::string& x, int64_t channels = 4) {
    return g.Op("Conv2D", {x, Random({3, 3, channels, channels})}, kSame);
  }

  std::string BatchNorm(const std::string& x, int64_t channels = 4) {
    const std::string variance = g.Op("Exp", {Random({channels})});
    return g.Op("FusedBatchNormV3",
                {x, Random({channels}), Random({channels}), Random({channels}), variance},
                {{"is_training", false}});
  }

  // The ops that are left to run, after checking that they give what the graph as written gives.
  std::string Optimized(const std::vector<std::string>& fetches) {
    const std::vector<Tensor> want = ValueOf(g.Run(feeds, fetches, {.optimize = false}));
    const std::vector<Tensor> got = ValueOf(g.Run(feeds, fetches));
    for (size_t i = 0; i < fetches.size(); ++i) EXPECT_TENSOR(got[i], want[i], 1e-4) << fetches[i];
    CallGraph call = g.Call(feeds, fetches);
    WeightCache weights;
    EXPECT_OK(Optimize(&call, &weights));
    return OpsOf(call);
  }

  std::mt19937 random{1};
  TestGraph g;
  Feeds feeds;
};

TEST_F(Passes, BypassIdentitiesAndIdleControlEdges) {
  const std::string x = g.Op("StopGradient", {g.Op("Identity", {Feed("x", {2})})});
  const std::string idle = g.Op("NoOp", {"^" + g.Op("Identity", {Random({1})})});
  const std::string same = g.Op("IdentityN", {g.Op("Mul", {g.Const(Scalar(1.F)), x}), Random({1})});
  EXPECT_EQ(Optimized({g.Op("Identity", {g.Op("Neg", {same}), "^" + idle})}), "Neg");
}

TEST_F(Passes, FoldConstantsAndStaticShapes) {
  const std::string x = Feed("x", {2, 3});
  const std::string halves =
      g.Op("Split", {g.Const(Scalar<int32>(0)), g.Op("Exp", {Random({6})})}, {{"num_split", 2}});
  const std::string size = g.Op("Cast", {g.Op("Size", {g.Op("Neg", {x})})}, {{"DstT", DT_FLOAT}});
  EXPECT_EQ(Optimized({g.Op("Sub", {x, g.Op("Mul", {halves + ":1", size})})}), "Sub");
}

TEST_F(Passes, DoNotFoldPastAFedConstant) {
  const std::string constant = Random({2});
  feeds.emplace_back(constant, Iota({3}));
  EXPECT_EQ(Optimized({g.Op("Neg", {constant})}), "Neg");
}

TEST_F(Passes, LeaveAFoldThatIsTooLarge) {
  const std::string fill = g.Op("Fill", {g.Const(Vector<int32>({1 << 20})), Random({})});
  EXPECT_EQ(Optimized({fill}), "Fill");
}

TEST_F(Passes, KeepAConstantInABranchDead) {
  feeds.emplace_back(g.Placeholder("p", TensorShape(), DT_BOOL), Scalar(false));
  g.Add("cond", "Switch", {"p", "p"});
  const std::string taken = "^" + g.Op("Identity", {"cond:0"});
  const std::string skipped = "^" + g.Op("Identity", {"cond:1"});
  const std::string fails =
      g.Op("Div", {g.Const(Scalar<int32>(1), {skipped}), g.Const(Scalar<int32>(0))});
  const std::string merge = g.Op("Merge", {fails, g.Const(Scalar<int32>(7), {taken})});
  EXPECT_EQ(Optimized({merge, merge + ":1"}), "Switch Identity Div Identity Merge");
}

TEST_F(Passes, KeepTheEffectsBehindAShape) {
  const std::string assign = g.Op("Assign", {g.Variable("v", {2}), Random({2})});
  const std::string shape = g.Op("Shape", {g.Op("Identity", {Feed("x", {3}), "^" + assign})});
  EXPECT_EQ(Optimized({shape}), "VariableV2 Assign Identity Shape");
}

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

TEST_F(Passes, RandomGraphsGiveTheSameResults) {
  for (int trial = 0; trial < 60; ++trial) {
    g = TestGraph();
    feeds.clear();
    const int64_t channels = RandomInt(random, 1, 10);
    std::vector<std::string> tensors = {
        Feed("x", {RandomInt(random, 1, 2), RandomInt(random, 1, 6), 5, channels})};
    const auto any = [&] { return tensors[random() % tensors.size()]; };
    const std::function<std::string(const std::string&)> layers[] = {
        [&](const auto& x) { return Conv(g.Op("Tanh", {x}), channels); },
        [&](const auto& x) {
          return g.Op("DepthwiseConv2dNative", {x, Random({2, 2, channels, 1})}, kSame);
        },
        [&](const auto& x) { return BatchNorm(x, channels); },
        [&](const auto& x) {
          return g.Op("BiasAdd", {x, Random({channels})});
        },
        [&](const auto& x) {
          return g.Op("Sub", {Random({channels}), x});
        },
        [&](const auto& x) {
          return g.Op("AddV2", {any(), x});
        },
        [&](const auto& x) {
          return g.Op("Mul", {g.Op("Sigmoid", {any()}), x});
        },
        [&](const auto& x) { return g.Op("Relu6", {x}); },
        [&](const auto& x) {
          return g.Op("Identity", {x, "^" + any()});
        },
        [&](const auto& x) {
          return g.Op("Reshape", {x, g.Op("Shape", {any()})});
        },
    };
    for (int i = 0; i < 12; ++i) {
      const size_t layer = i % 4 == 0 ? random() % 2 : random() % std::size(layers);
      tensors.push_back(layers[layer](tensors.back()));
    }
    EXPECT_NE(Optimized({tensors.back(), any()}).find("_Fused"), std::string::npos) << trial;
  }
}

}  // namespace
}  // namespace graphrun::test
