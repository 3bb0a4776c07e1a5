// What plans, shape inference and gradients make of the ops that are lowered late.
#include <cmath>
#include <thread>

#include "runtime/gradients/gradients.h"
#include "runtime/graph/infer_shapes.h"
#include "tests/kernels/xla/older_ops.h"
#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

class LateLowering : public Passes {
 protected:
  static std::string Dot(TestGraph& graph, const std::string& a, const std::string& b) {
    return graph.Op("XlaDot", {a, b},
                    DotAttrs("lhs_contracting_dimensions: 1 rhs_contracting_dimensions: 0"));
  }

  std::string SumOfRows(const std::string& x) {
    return g.Op("XlaReduce", {x, g.Const(Scalar(0.F))},
                {{"dimensions_to_reduce", Ints{0}}, {"reducer", BodyOfOp("AddV2")}});
  }

  // As jax2tf writes it: within a call, and with shapes that are checked.
  static NameAttrList Wrapped(const NameAttrList& function) {
    return TestFunction("wrapped", function.body->feed_types, [&](TestGraph& f, const Names& in) {
      const std::string y = f.Op("PartitionedCall", in, CallOf(function));
      return Names{f.Op("Identity", {f.Op("EnsureShape", {y}, {{"shape", TensorShape()}})})};
    });
  }
};

TEST_F(LateLowering, AConvolutionIsPackedWithWhatFollowsAndAMaxPoolIsOne) {
  const std::string two_ones = g.Const(Vector({1, 1}));
  std::string y =
      g.Op("XlaConv",
           {Feed("x", {1, 4, 4, 4}), Random({3, 3, 4, 4}), two_ones,
            g.Const(Values({2, 2}, {1, 1, 1, 1})), two_ones, two_ones, g.Const(Scalar(1))},
           ConvAttrs(2));
  y = g.Op("Relu", {g.Op("EnsureShape", {y}, {{"shape", PartialTensorShape({-1, 4, 4, 4})}})});
  const std::string window = g.Const(Vector({1, 2, 2, 1}));
  const std::string ones = g.Const(Vector({1, 1, 1, 1}));
  y = g.Op("XlaReduceWindow",
           {y, g.Const(Scalar(-INFINITY)), window, window, ones, ones,
            g.Const(Numbers(DT_INT32, {4, 2}, std::vector<double>(8)))},
           {{"computation", Wrapped(BodyOfOp("Maximum"))}});
  EXPECT_EQ(Optimized({y}), "_PackedConvolution MaxPool");
}

TEST_F(LateLowering, ASortByAKeyNeedsNoLoop) {
  const std::string y = g.Op("XlaVariadicSort", {Feed("x", {9}), g.Const(Scalar(0))},
                             {{"comparator", Wrapped(BodyOfOp("Greater"))}, {"is_stable", true}});
  const std::string ops = Optimized({y});
  EXPECT_EQ(ops.find("Xla"), std::string::npos) << ops;
  EXPECT_EQ(ops.find("While"), std::string::npos) << ops;
}

TEST_F(LateLowering, AnyElementwiseBodyRunsOnWholeTensors) {
  const NameAttrList larger_or_nan =
      TestFunction("f", {DT_FLOAT, DT_FLOAT}, [](TestGraph& f, const Names& in) {
        const std::string wins =
            f.Op("LogicalOr", {f.Op("Greater", in), f.Op("NotEqual", {in[0], in[0]})});
        return Names{f.Op("Select", {wins, in[0], in[1]})};
      });
  const std::string y = g.Op("XlaReduce", {Feed("x", {5, 3}), g.Const(Scalar(-9.F))},
                             {{"dimensions_to_reduce", Ints{0}}, {"reducer", larger_or_nan}});
  const std::string ops = Optimized({y});
  EXPECT_EQ(ops.find("While"), std::string::npos) << ops;
  EXPECT_TENSOR(ValueOf(g.Run(feeds, {y}))[0], RunOp("Max", {feeds[0].second, Scalar(0)}));
}

TEST_F(LateLowering, ALoopLearnsTheRankOfWhatItsBodyLowers) {
  const DataTypeVector types = {DT_INT32, DT_FLOAT, DT_FLOAT};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("Less", {in[0], f.Const(Scalar(3))})};
  });
  const NameAttrList body = TestFunction("body", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("AddV2", {in[0], f.Const(Scalar(1))}), Dot(f, in[1], in[2]), in[2]};
  });
  const std::string loop = g.Op("XlaWhile", {g.Const(Scalar(0)), Feed("x", {2, 4}), Random({4, 4})},
                                {{"cond", cond}, {"body", body}});
  EXPECT_EQ(Optimized({SumOfRows(loop + ":1")}), "XlaWhile Sum");

  CallGraph call = g.Call(feeds, {loop + ":1"});
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  CallGraph within = CopyCall(*call.graph.NodeNamed(loop)->attrs().at("body").func().body);
  ASSERT_OK(Optimize(&within, &weights));
  EXPECT_NE(OpsOf(within).find("_PackedContraction"), std::string::npos) << OpsOf(within);
}

TEST_F(LateLowering, OneKernelServesRanksThatOnlyARunShows) {
  const std::string reshaped = g.Op(
      "Reshape", {g.Placeholder("x", {}), g.Op("Unique", {g.Placeholder("sizes", {}, DT_INT32)})});
  const std::string y = SumOfRows(reshaped);
  Session session(g.get());
  // There are more shapes than the kernel keeps plans for.
  const auto run_all = [&] {
    for (int i = 0; i < 40; ++i) {
      const int columns = 3 + i % 20;
      const Tensor x = Iota({2, columns});
      const bool is_flat = i % 2 == 0;
      const Tensor sizes = is_flat ? Vector({2 * columns}) : Vector({2, columns});
      const Tensor want = RunOp("Sum", {x, is_flat ? Vector({0, 1}) : Vector({0})});
      EXPECT_TENSOR(ValueOf(session.Run({{"x", x}, {"sizes", sizes}}, {y}))[0], want);
    }
  };
  std::thread other(run_all);
  run_all();
  other.join();
  feeds = {{"x", Iota({4})}, {"sizes", Vector({4})}};
  EXPECT_EQ(Optimized({y}), "Unique Reshape XlaReduce");
}

TEST_F(LateLowering, TheKernelTellsTheValuesOfFixedInputsApart) {
  const std::string y = g.Op(
      "XlaVariadicSort", {g.Const(Iota({2, 2})), g.Placeholder("axis", TensorShape(), DT_INT32)},
      {{"comparator", BodyOfOp("Greater")}, {"is_stable", true}});
  Session session(g.get());
  const auto sorted = [&](int axis) { return session.Run({{"axis", Scalar(axis)}}, {y}); };
  EXPECT_TENSOR(ValueOf(sorted(0))[0], Values<float>({2, 2}, {2, 3, 0, 1}));
  EXPECT_ERROR(sorted(2).status(), InvalidArgument, "(XlaVariadicSort): [2] are not distinct axes");
  EXPECT_TENSOR(ValueOf(sorted(1))[0], Values<float>({2, 2}, {1, 0, 3, 2}));
}

TEST_F(LateLowering, AFixedInputMayFollowFromUnknownSizes) {
  const std::string x = g.Placeholder("x", {-1});
  const std::string zero = g.Const(Vector({0}));
  const std::string y = g.Op("XlaPad", {x, g.Const(Scalar(9.F)), g.Op("Shape", {x}), zero, zero});
  CallGraph call = ExtractCall(
      *g.get(),
      {.feeds = {ValueOf(g.get()->FindTensor(x))}, .fetches = {ValueOf(g.get()->FindTensor(y))}},
      {PartialTensorShape({-1})});
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  EXPECT_EQ(OpsOf(call).find("Xla"), std::string::npos) << OpsOf(call);
  Session session(g.get());
  EXPECT_TENSOR(ValueOf(session.Run({{x, Iota({1})}}, {y}))[0], Vector<float>({9, 0}));
  EXPECT_TENSOR(ValueOf(session.Run({{x, Iota({2})}}, {y}))[0], Vector<float>({9, 9, 0, 1}));
}

TEST_F(LateLowering, ShapesAreInferredThroughIt) {
  const std::string y = Dot(g, g.Placeholder("x", {-1, 3}), Random({3, 5}));
  const std::string wrong = Dot(g, Random({3}), Random({3}));
  const GraphShapes shapes = ValueOf(InferShapes(*g.get()));
  EXPECT_EQ(shapes.Of(ValueOf(g.get()->FindTensor(y))), PartialTensorShape({-1, 5}));
  ASSERT_EQ(shapes.conflicts.size(), 1);
  EXPECT_ERROR(shapes.conflicts[0], InvalidArgument, wrong);
}

TEST_F(LateLowering, GradientsFlowThroughItGivenRanks) {
  const std::string weights = g.Const(Iota({3, 2}));
  const std::string y = SumOfRows(Dot(g, g.Placeholder("x", {-1, 3}), weights));
  GradientGraph result = ValueOf(AddGradients(*g.get(), {.ys = {y}, .xs = {"x"}}));
  Session session(std::make_shared<Graph>(std::move(result.graph)));
  EXPECT_TENSOR(ValueOf(session.Run({{"x", Iota({1, 3})}}, {result.gradients[0].values}))[0],
                Values<float>({1, 3}, {1, 5, 9}));

  const std::string z = Dot(g, g.Placeholder("any", {}), weights);
  EXPECT_ERROR(AddGradients(*g.get(), {.ys = {z}, .xs = {"any"}}).status(), Unimplemented,
               "the rank of its input 0 is not known");
}

TEST_F(LateLowering, GradientsFlowThroughXlaWhileAndWhatItsBodyLowers) {
  const DataTypeVector types = {DT_INT32, DT_FLOAT};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("Less", {in[0], f.Const(Scalar(2))})};
  });
  const NameAttrList square = TestFunction("square", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("AddV2", {in[0], f.Const(Scalar(1))}), Dot(f, in[1], in[1])};
  });
  const std::string loop = g.Op("XlaWhile", {g.Const(Scalar(0)), g.Placeholder("x", {1, 1})},
                                {{"cond", cond}, {"body", square}});
  GradientGraph result = ValueOf(AddGradients(*g.get(), {.ys = {loop + ":1"}, .xs = {"x"}}));
  Session session(std::make_shared<Graph>(std::move(result.graph)));
  EXPECT_TENSOR(
      ValueOf(session.Run({{"x", Values<float>({1, 1}, {2})}}, {result.gradients[0].values}))[0],
      Values<float>({1, 1}, {32}));
}

TEST_F(LateLowering, XlaIfChoosesABranch) {
  const std::string y =
      g.Op("XlaIf", {g.Placeholder("c", {}, DT_BOOL), g.Const(Scalar(2.F)), g.Const(Scalar(3.F))},
           {{"then_branch", BodyOfOp("Mul")},
            {"else_branch", BodyOfOp("Sub")},
            {"Tout", DataTypeVector{DT_FLOAT}}});
  EXPECT_TENSOR(ValueOf(g.Run({{"c", Scalar(true)}}, {y}))[0], Scalar(6.F));
  EXPECT_TENSOR(ValueOf(g.Run({{"c", Scalar(false)}}, {y}))[0], Scalar(-1.F));
}

}  // namespace
}  // namespace graphrun::test
