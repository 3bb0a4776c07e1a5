#include <cmath>

#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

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
  EXPECT_EQ(Optimized({normalized(1)}), "Mean _FusedElementwise Mean Rsqrt _FusedElementwise");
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
  feeds[1].second = RandomTensor(random, {4, 1, 3});  // The Tanh would be computed four times.
  EXPECT_EQ(Optimized({y}), "Reshape Tanh _FusedElementwise");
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

TEST_F(Fusions, FuseALayerNormOfAnySize) {
  const std::string x = Open("x", {-1, -1, -1});
  const auto mean = [&](const std::string& values) {
    return g.Op("Mean", {values, Sizes({2})}, {{"keep_dims", true}});
  };
  const std::string centred = g.Op("Sub", {x, mean(x)});
  const std::string variance =
      g.Op("AddV2", {mean(g.Op("Square", {centred})), g.Const(Scalar(0.1F))});
  const std::string y =
      g.Op("Mul", {g.Op("Mul", {centred, g.Op("Rsqrt", {variance})}), Open("gain", {-1})});
  EXPECT_EQ(StepsForAnySize(y), "_FusedElementwise");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 3, 40}, {40}},
                               {{5, 90, 3}, {3}},
                               {{2, 3, 96}, {1}},
                               {{2, 3, 1}, {40}},
                               {{2, 3, 1}, {1}},
                               {{1, 2, 9000}, {9000}},
                               {{0, 3, 8}, {8}},
                               {{2, 3, 0}, {1}},
                               {{2, 3, 8}, {7}}}),
            8);
}

TEST_F(Fusions, RandomBroadcastsGiveTheSameResults) {
  const std::string a = Open("a", PartialTensorShape());
  const std::string b = Open("b", PartialTensorShape());
  const std::string c = Open("c", PartialTensorShape());
  const std::string mixed = g.Op("Sub", {g.Op("Mul", {g.Op("LeakyRelu", {a}), b}), c});
  const std::string peak = g.Op("Max", {mixed, g.Const(Scalar(-1))}, {{"keep_dims", true}});
  std::vector<std::vector<TensorShape>> calls(150);
  for (std::vector<TensorShape>& shapes : calls) {
    const Dims whole = {RandomInt(random, 1, 3), RandomInt(random, 1, 3), RandomInt(random, 1, 40),
                        std::array{1, 2, 17, 130, 1100}[random() % 5]};
    for (int i = 0; i < 3; ++i) {
      TensorShape& shape = shapes.emplace_back();
      for (size_t axis = random() % (i == 0 ? 4 : 5); axis < whole.size(); ++axis) {
        shape.AddDim(random() % 3 == 0 ? 1 : whole[axis]);
      }
    }
  }
  for (const std::string& y : {mixed, g.Op("Sub", {peak, g.Op("Neg", {c})})}) {
    EXPECT_EQ(StepsForAnySize(y), "_FusedElementwise");
    EXPECT_EQ(CountGoodCalls(y, calls), std::ssize(calls));
  }
}

TEST_F(Fusions, TheGatesOfAnLstmAreOneStep) {
  const std::string z =
      g.Op("Split", {g.Const(Scalar(1)), Open("z", {-1, 160})}, {{"num_split", 4}});
  const auto gate = [&](int index) { return g.Op("Sigmoid", {StrCat(z, ":", index)}); };
  const std::string state = g.Op("AddV2", {g.Op("Mul", {gate(1), Open("c", {-1, 40})}),
                                           g.Op("Mul", {gate(0), g.Op("Tanh", {z + ":2"})})});
  const std::string both = g.Op("Pack", {g.Op("Mul", {gate(3), g.Op("Tanh", {state})}), state});
  EXPECT_EQ(StepsForAnySize(both), "_FusedElementwise Pack");
  EXPECT_EQ(CountGoodCalls(both, {{{1, 160}, {1, 40}},
                                  {{300, 160}, {300, 40}},
                                  {{1, 160}, {70, 40}},
                                  {{3, 160}, {1, 40}},
                                  {{0, 160}, {0, 40}},
                                  {{3, 160}, {2, 40}}}),
            5);
}

TEST_F(Fusions, AFurtherOutputKeepsItsShapeWhereTheFirstIsBroadcast) {
  const std::string early = g.Op("Exp", {Open("x", {-1, -1})});
  const std::string late = g.Op("Add", {early, Open("y", {-1, -1})});
  const std::string flat = Sizes({-1});
  const std::string both = g.Op("ConcatV2", {g.Op("Reshape", {late, flat}),
                                             g.Op("Reshape", {early, flat}), g.Const(Scalar(0))});
  EXPECT_EQ(CountGoodCalls(both, {{{2, 3}, {2, 3}}, {{1, 3}, {2, 3}}, {{2, 1}, {2, 3}}}), 3);
}

TEST_F(Fusions, RandomSlicesGiveTheSameResults) {
  int fused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    g = TestGraph();
    feeds.clear();
    const auto pick = [&](int low, int high) {
      return static_cast<int32>(RandomInt(random, low, high));
    };
    const int32 columns = trial % 10 == 0 ? 2500 : 9;
    const std::string x = Feed("x", {2, 3, columns});
    const int32 named = pick(1, 3);
    std::vector<int32> begins(named, 0);
    std::vector<int32> ends(named, columns);
    begins.back() = pick(-11, 5);
    ends.back() = pick(-3, 12);
    const auto list = [&](const std::vector<int32>& values) {
      return g.Const(Tensor::FromValues<int32>({named}, values));
    };
    const std::string strides = list(std::vector<int32>(named, trial % 7 == 0 ? -1 : 1));
    const std::string slice =
        trial % 5 == 0
            ? g.Op("Slice", {x, Sizes({0, pick(0, 1), pick(0, 4)}), Sizes({-1, -1, pick(-1, 4)})})
            : g.Op("StridedSlice", {x, list(begins), list(ends), strides},
                   {{"begin_mask", pick(0, 7)},
                    {"end_mask", pick(0, 7)},
                    {"ellipsis_mask", (1 << pick(0, named)) >> 1}});
    fused += Optimized({g.Op("Mul", {slice, g.Op("Sin", {slice})})}) == "_FusedElementwise";
  }
  EXPECT_GT(fused, 100);
}

TEST_F(Passes, AGroupNormGivesTheSameResults) {
  const std::string x = Feed("x", {2, 9, 7, 5, 4});
  const std::string axes = g.Const(Vector<int32>({1, 2, 4}));
  const std::string mean = g.Op("Mean", {x, axes}, {{"keep_dims", true}});
  const std::string y = g.Op("Mul", {g.Op("Sub", {x, mean}), Random({4})});
  EXPECT_EQ(Optimized({g.Op("Add", {y, Random({5, 4})})}), "Mean _FusedElementwise");
}

TEST_F(Fusions, ABiasIsNotBroadcast) {
  const std::string y = g.Op("Neg", {g.Op("BiasAdd", {Open("x", {-1, -1}), Random({3})})});
  EXPECT_EQ(CountGoodCalls(y, {{{2, 3}}, {{2, 1}}}), 1);
}

}  // namespace
}  // namespace graphrun::test
