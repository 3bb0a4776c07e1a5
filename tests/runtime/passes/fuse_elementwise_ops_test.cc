#include <cmath>

#include "tests/runtime/passes/pass_fixture.h"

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

}  // namespace
}  // namespace graphrun::test
