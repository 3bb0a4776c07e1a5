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

TEST_F(Passes, MergeWhatIsComputedTwice) {
  const std::string x = Feed("x", {2, 3});
  const auto flipped = [&] { return g.Op("ReverseV2", {x, g.Const(Vector<int32>({1}))}); };
  const std::string other = g.Op("ReverseV2", {x, g.Const(Vector<int32>({0}))});
  EXPECT_EQ(Optimized({g.Op("AddN", {flipped(), other, flipped()})}), "ReverseV2 ReverseV2 AddN");
}

TEST_F(Passes, DoNotMergeRandomOps) {
  const std::string shape = g.Const(Vector<int32>({2}));
  const auto draw = [&] {
    return g.Op("RandomUniform", {shape}, {{"dtype", DT_FLOAT}, {"seed", 1}});
  };
  EXPECT_EQ(Optimized({draw(), draw()}), "RandomUniform RandomUniform");
}

TEST_F(Passes, SkipAProductThatIsOnlyWaitedForButNotTheEffectsBeforeIt) {
  const std::string assign = g.Op("Assign", {g.Variable("v", {2, 2}), Random({2, 2})});
  const std::string product = g.Op("MatMul", {g.Op("Identity", {assign}), Feed("x", {2, 2})});
  EXPECT_EQ(Optimized({g.Op("Neg", {"v", "^" + product})}), "VariableV2 Assign Identity NoOp Neg");
}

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

TEST_F(Passes, PairAConvolutionWithTheDepthwiseOneThatAloneReadsIt) {
  for (const int64_t channels : {16, 5}) {  // The second is not tiled together.
    const std::string conv =
        g.Op("Relu6", {Conv(Feed(StrCat("x", channels), {2, 9, 8, channels}), channels)});
    const std::string y = g.Op("DepthwiseConv2dNative", {conv, Random({3, 3, channels, 1})}, kSame);
    EXPECT_EQ(Optimized({g.Op("Elu", {BatchNorm(y, channels)})}), "_FusedConvPair");
    EXPECT_EQ(Optimized({y, conv}), "_FusedConv2D _FusedDepthwiseConv2dNative");
  }
}

TEST_F(Passes, FuseASpelledOutLayerNorm) {
  const std::string x = Feed("x", {3, 5, 40});
  const auto mean = [&](const std::string& values, int32 axis) {
    return g.Op("Mean", {values, g.Const(Scalar(axis))}, {{"keep_dims", true}});
  };
  const auto normalized = [&](int32 axis) {
    const std::string centred = g.Op("Sub", {x, mean(x, axis)});
    const std::string scale = g.Op("Rsqrt", {mean(g.Op("Square", {centred}), axis)});
    return g.Op("BiasAdd", {g.Op("Mul", {centred, scale}), Random({40})});
  };
  EXPECT_EQ(Optimized({normalized(-1)}), "_FusedElementwise");
  EXPECT_EQ(Optimized({normalized(1)}), "Mean Sub Square Mean Rsqrt _FusedElementwise");
}

TEST_F(Passes, RandomElementwiseGraphsGiveTheSameResults) {
  const std::vector<std::string> unary = {"Abs",   "Cos",  "Elu",     "Erf", "Neg",      "Relu",
                                          "Relu6", "Selu", "Sigmoid", "Sin", "Softplus", "Tanh"};
  const std::vector<std::string> binary = {"AddV2", "Maximum", "Minimum", "Mul", "Sub"};
  const std::vector<std::string> folds = {"Max", "Mean", "Min"};
  int fused = 0;
  for (int trial = 0; trial < 120; ++trial) {
    g = TestGraph();
    feeds.clear();
    const int64_t columns = std::array{3, 37, 1100}[trial % 3];
    const TensorShape shapes[] = {{2, 9, columns}, {2, 9, columns}, {columns},
                                  {2, 1, columns}, {9, 1},          {}};
    std::vector<std::string> tensors;
    for (const TensorShape& shape : shapes)
      tensors.push_back(Feed(StrCat("x", feeds.size()), shape));
    feeds[0].second.values<float>()[trial % 50] = std::array{0.F, 0.F, NAN, INFINITY}[trial % 4];
    tensors.push_back(tensors[0]);
    const auto any = [&](const std::vector<std::string>& items) {
      return items[random() % items.size()];
    };
    for (int i = 0; i < 10; ++i) {
      const std::string last = tensors.back();
      if (random() % 3 == 0) {
        tensors.push_back(g.Op(any(unary), {last}));
      } else if (random() % 4 == 0) {
        const std::string fold =
            g.Op(any(folds), {last, g.Const(Scalar(-1))}, {{"keep_dims", true}});
        tensors.push_back(g.Op(any(binary), {g.Op(any(unary), {fold}), last}));
      } else {
        tensors.push_back(g.Op(any(binary), {any(tensors), last}));
      }
    }
    fused +=
        Optimized({tensors.back(), any(tensors)}).find("_FusedElementwise") != std::string::npos;
  }
  EXPECT_GT(fused, 100);
}

TEST_F(Passes, FuseElementwiseOpsOfUnknownShapes) {
  // The values of `sizes` are not known beforehand.
  const std::string x = g.Op("Reshape", {Feed("x", {6}), g.Placeholder("sizes", {2}, DT_INT32)});
  const std::string sum = g.Add("sum", "Add", {g.Op("Tanh", {x}), Feed("y", {1, 3})});
  const std::string y = g.Op("Mul", {g.Op("Neg", {sum}), Random({})});
  feeds.emplace_back("sizes", Vector<int32>({2, 3}));
  EXPECT_EQ(Optimized({y}), "Reshape _FusedElementwise");
  feeds[1].second = RandomTensor(random, {4, 1, 3});
  EXPECT_EQ(Optimized({y}), "Reshape _FusedElementwise");
  feeds[1].second = RandomTensor(random, {1, 1});
  feeds[2].second = Vector<int32>({3, 2});
  EXPECT_EQ(Optimized({y}), "Reshape _FusedElementwise");
}

TEST_F(Passes, AFusedElementwiseErrorNamesItsNode) {
  const auto reshaped = [this](const std::string& name, const TensorShape& shape) {
    feeds.emplace_back(g.Placeholder(name + "_sizes", {1}, DT_INT32), Vector<int32>({-1}));
    return g.Op("Reshape", {Feed(name, shape), name + "_sizes"});
  };
  const std::string y =
      g.Op("Neg", {g.Add("sum", "Add", {reshaped("a", {2}), reshaped("b", {3})})});
  EXPECT_ERROR(g.Run(feeds, {y}).status(), InvalidArgument, "node 'sum' (Add): ");
}

TEST_F(Passes, FusedElementwiseOpsMatchTheirOwnKernels) {
  const std::string x = Feed("x", {2, 40});
  const std::string y = Feed("y", {40});
  for (const char* op : {"Ceil", "Exp", "Floor", "Log", "Log1p", "Reciprocal", "Round", "Sqrt"}) {
    EXPECT_EQ(Optimized({g.Op(op, {g.Op("Add", {x, y})})}), "_FusedElementwise") << op;
  }
  for (const char* op : {"Div", "RealDiv", "Pow", "SquaredDifference"}) {
    const std::string sum = g.Op("Sum", {x, g.Const(Scalar(1))}, {{"keep_dims", true}});
    EXPECT_EQ(Optimized({g.Op(op, {sum, y})}), "_FusedElementwise") << op;
  }
}

TEST_F(Passes, RandomGraphsGiveTheSameResults) {
  for (int trial = 0; trial < 60; ++trial) {
    g = TestGraph();
    feeds.clear();
    const int64_t channels = trial % 3 == 0 ? 8 : RandomInt(random, 1, 10);
    std::vector<std::string> tensors = {
        Feed("x", {RandomInt(random, 1, 2), RandomInt(random, 1, 6), 5, channels})};
    const auto any = [&] { return tensors[random() % tensors.size()]; };
    const std::function<std::string(const std::string&)> layers[] = {
        [&](const auto& x) { return Conv(g.Op("Tanh", {x}), channels); },
        [&](const auto& x) {
          return g.Op("DepthwiseConv2dNative", {x, Random({2, 2, channels, 1})}, kSame);
        },
        [&](const auto& x) {
          const auto above = static_cast<int32>(random() % 3);
          const Tensor amounts = Values<int32>({4, 2}, {0, 0, above, 2 - above, 1, 0, 0, 0});
          AttrMap valid = kSame;
          valid.Set("padding", "VALID");
          return g.Op("DepthwiseConv2dNative",
                      {g.Op("Pad", {x, g.Const(amounts)}), Random({3, 2, channels, 1})}, valid);
        },
        [&](const auto& x) {
          return g.Op("AddV2", {g.Op("Sin", {x}), g.Op("Sin", {x})});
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
      const size_t layer = i % 4 == 0 ? random() % 3 : random() % std::size(layers);
      tensors.push_back(layers[layer](tensors.back()));
    }
    EXPECT_NE(Optimized({tensors.back(), any()}).find("_Fused"), std::string::npos) << trial;
  }
}

TEST_F(Passes, HoistTheManyConstantsOfOneReader) {
  constexpr int kCount = 50'000;
  std::vector<std::string> terms;
  for (int i = 0; i < kCount; ++i) terms.push_back(g.Const(Scalar(1.F), {"^" + g.Op("NoOp", {})}));
  CallGraph call = g.Call(feeds, {g.Op("AddN", terms)});
  HoistConstants(&call);
  const Node& sum = *call.results->input(0).node;
  EXPECT_EQ(std::ssize(sum.control_inputs()), kCount);
  EXPECT_NE(UnconditionalConstant(sum.input(0)), nullptr);
}

}  // namespace
}  // namespace graphrun::test
