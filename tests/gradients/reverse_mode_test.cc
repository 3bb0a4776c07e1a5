// What AddGradients builds, and what it refuses.
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export.h"
#include "runtime/inspect/gradient_check.h"
#include "tests/support/node_text.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

// The gradients of a graph that has been written and read again, under the strict rules.
std::vector<Tensor> Evaluate(const GradientGraph& result, const Feeds& feeds) {
  const std::string bytes = ValueOf(ExportGraph(result.graph));
  Names fetches;
  for (const GradientGraph::Tensors& gradient : result.gradients)
    fetches.push_back(gradient.values);
  return ValueOf(Session(std::make_shared<Graph>(ValueOf(ImportText(bytes, {.strict = true}))))
                     .Run(feeds, fetches));
}

int Count(const Graph& graph, std::string_view op) {
  return static_cast<int>(std::ranges::count(WithFunctionBodies(graph.nodes()), op, &Node::op));
}

class ReverseMode : public ::testing::Test {
 protected:
  StatusOr<GradientGraph> Add(const GradientRequest& request) {
    return AddGradients(*g.get(), request);
  }

  Tensor GradientOf(const std::string& y, const std::string& of_x) {
    return Evaluate(ValueOf(Add({{y}, {of_x}})), feeds)[0];
  }

  TestGraph g;
  const std::string x = g.Placeholder("x", {2});
  const Feeds feeds = {{x, Vector<float>({1, 2})}};
};

TEST_F(ReverseMode, SumsSeveralYsWithTheirWeights) {
  const std::string square = g.Op("Square", {x});
  const std::string weights = g.Const(Vector<float>({10, 100}));
  const std::vector<Tensor> gradients =
      Evaluate(ValueOf(Add({{square, g.Op("Neg", {square})}, {x, square}, {weights, ""}})), feeds);
  EXPECT_TENSOR(gradients[0], Vector<float>({18, 396}));
  EXPECT_TENSOR(gradients[1], Vector<float>({9, 99}));
  EXPECT_ERROR(Add({{square}, {x}, {g.Const(Iota({3}))}}).status(), InvalidArgument, "is float[3]");
}

TEST_F(ReverseMode, TakesConstantsAndVariablesAsX) {
  const std::string constant = g.Const(Scalar(3.F));
  EXPECT_TENSOR(GradientOf(g.Op("Mul", {x, constant}), constant), Scalar(3.F));
  const std::string variable = g.Variable("v", {2});
  const std::string init = g.Op("Assign", {variable, g.Const(Vector<float>({3, 4}))});
  GradientGraph result = ValueOf(Add({{g.Op("Square", {variable})}, {variable}}));
  Session session(std::make_shared<Graph>(std::move(result.graph)));
  ASSERT_OK(session.Run({}, {}, {init}).status());
  EXPECT_TENSOR(ValueOf(session.Run({}, {result.gradients[0].values}))[0], Vector<float>({6, 8}));
}

TEST_F(ReverseMode, BuildsOnlyWhatIsAskedFor) {
  const std::string product =
      g.Op("MatMul", {g.Placeholder("a", {2, 2}), g.Placeholder("b", {2, 2})});
  EXPECT_EQ(Count(ValueOf(Add({{product}, {"a"}})).graph, "MatMul"), 2);
  EXPECT_EQ(Count(ValueOf(Add({{product}, {"a", "b"}})).graph, "MatMul"), 3);
}

TEST_F(ReverseMode, StopGradientBlocksAndPreventGradientForbids) {
  EXPECT_TENSOR(GradientOf(g.Op("Mul", {x, g.Op("StopGradient", {x})}), x), Vector<float>({1, 2}));
  EXPECT_ERROR(Add({{g.Op("PreventGradient", {x}, {{"message", "not here"}})}, {x}}).status(),
               InvalidArgument, "not here");
}

TEST_F(ReverseMode, AnUnconnectedXIsAnErrorUnlessZerosAreWanted) {
  GradientRequest request{{g.Op("Floor", {x})}, {x}};
  EXPECT_ERROR(Add(request).status(), InvalidArgument, "no gradient reaches 'x:0'");
  request.unconnected = GradientRequest::Unconnected::kZeros;
  EXPECT_TENSOR(Evaluate(ValueOf(Add(request)), feeds)[0], Vector<float>({0, 0}));
  request.unconnected = GradientRequest::Unconnected::kNone;
  EXPECT_EQ(ValueOf(Add(request)).gradients[0].values, "");
  EXPECT_ERROR(Add({{x}, {g.Const(Scalar(1))}}).status(), InvalidArgument,
               "is int32, which has no gradients");
}

TEST_F(ReverseMode, AnIgnoredArgumentOfAFunctionGetsZerosAsInTensorFlow) {
  const NameAttrList first = TestFunction(
      "first", {DT_FLOAT, DT_FLOAT}, [](TestGraph&, const Names& in) -> Names { return {in[0]}; });
  EXPECT_TENSOR(GradientOf(g.Op("PartitionedCall", {g.Const(Scalar(1.F)), x}, CallOf(first)), x),
                Vector<float>({0, 0}));
}

TEST_F(ReverseMode, AnOpWithoutAGradientIsNamedWithItsPath) {
  const std::string y =
      g.Add("last", "Neg", {g.Add("distinct", "Unique", {g.Add("first", "Neg", {x})})});
  EXPECT_ERROR(
      Add({{y}, {x}}).status(), Unimplemented,
      "no gradient is registered for Unique, which is on the path x -> first -> distinct -> last");
  EXPECT_OK(Add({{y}, {"distinct"}}).status());
}

TEST_F(ReverseMode, AnEmbeddingsGradientStaysSparseEvenInALoop) {
  const std::string table = g.Placeholder("table", {1000, 2});
  TestLoop loop(&g, "loop", {g.Const(Scalar(0)), g.Op("Gather", {table, g.Const(Scalar(7))})});
  loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(2))}));
  const std::string y = loop.End(
      {g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}),
       g.Op("Add", {loop.Value(1), g.Op("Gather", {loop.Invariant(table), loop.Value(0)})})})[1];
  GradientGraph result = ValueOf(Add({.ys = {y}, .xs = {table}, .keeps_sparse = true}));
  EXPECT_EQ(Count(result.graph, "UnsortedSegmentSum"), 0);
  const GradientGraph::Tensors names = result.gradients[0];
  Session session(std::make_shared<Graph>(std::move(result.graph)));
  const std::vector<Tensor> rows =
      ValueOf(session.Run({{table, Iota({1000, 2})}}, {names.values, names.indices}));
  EXPECT_TENSOR(rows[0], Values<float>({3, 2}, {1, 1, 1, 1, 1, 1}));
  EXPECT_TRUE(std::ranges::is_permutation(rows[1].values<int32>(), std::vector{0, 1, 7}));
}

TEST_F(ReverseMode, ALoopsRandomNumbersAreDrawnOnce) {
  TestLoop loop(&g, "loop", {g.Const(Scalar(0)), x});
  loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(3))}));
  const std::string noise = g.Op("RandomUniform", {loop.Const(Vector({2}))}, {{"dtype", DT_FLOAT}});
  const std::string y = loop.End({g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}),
                                  g.Op("Mul", {loop.Value(1), noise})})[1];
  GradientGraph result = ValueOf(Add({{y}, {x}}));
  Session session(std::make_shared<Graph>(std::move(result.graph)));
  const std::vector<Tensor> both =
      ValueOf(session.Run({{x, Vector<float>({1, 1})}}, {y, result.gradients[0].values}));
  EXPECT_TENSOR(both[1], both[0]);
  EXPECT_ERROR(Add({{y}, {noise}}).status(), InvalidArgument, "within a loop");
}

TEST_F(ReverseMode, RefusesALoopThatAssignsToARef) {
  TestLoop loop(&g, "loop", {x});
  loop.While(loop.Const(Scalar(false)));
  const std::string effect = g.Op("Assign", {loop.Invariant(g.Variable("v", {2})), loop.Value(0)});
  const std::string y = loop.End({g.Op("Neg", {loop.Value(0), "^" + effect})})[0];
  EXPECT_ERROR(Add({{y}, {x}}).status(), Unimplemented, "needs a ref");
}

TEST_F(ReverseMode, SymbolicGradientAlsoTakesAnOp) {
  const std::string slope =
      g.Op("SymbolicGradient", {x, g.Const(Vector<float>({1, 10}))},
           {{"f", NameAttrList{"Square", {{"T", DT_FLOAT}}}}, {"Tout", DataTypeVector{DT_FLOAT}}});
  EXPECT_TENSOR(ValueOf(g.Run(feeds, {slope}))[0], Vector<float>({2, 40}));
}

TEST(ReverseModeOfFiles, UsesTheGradientsThatTheGraphDeclares) {
  const std::string model = PlaceholderText("x", "[]") + NodeText("y", "Same", {"x"}, "") + R"(
    node { name: "z" op: "Floor" input: "x" attr { key: "T" value { type: DT_FLOAT } }
           attr { key: "_gradient_op_type" value { s: "Identity" } } }
    library {
      function {
        signature { name: "Same" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
        ret { key: "y" value: "x" }
      }
      function {
        signature { name: "TimesX" input_arg { name: "x" type: DT_FLOAT } input_arg { name: "dy" type: DT_FLOAT }
                    output_arg { name: "dx" type: DT_FLOAT } }
        node_def { name: "product" op: "Mul" input: ["x", "dy"] attr { key: "T" value { type: DT_FLOAT } } }
        ret { key: "dx" value: "product:z:0" }
      }
      gradient { function_name: "Same" gradient_func: "TimesX" }
    })";
  const Graph graph = ValueOf(ImportText(model));
  const Feeds feeds = {{"x", Scalar(5.5F)}};
  EXPECT_TENSOR(Evaluate(ValueOf(AddGradients(graph, {{"y"}, {"x"}})), feeds)[0], Scalar(5.5F));
  EXPECT_TENSOR(Evaluate(ValueOf(AddGradients(graph, {{"z"}, {"x"}})), feeds)[0], Scalar(1.F));
}

TEST(GradientCheckTest, FindsAWrongGradient) {
  TestGraph g;
  const std::string x = g.Placeholder("x", {2}, DT_DOUBLE);
  const GradientCheckOptions options{.ys = {g.Op("Sin", {x}, {{"_gradient_op_type", "Cos"}})},
                                     .xs = {x},
                                     .feeds = {{x, Vector({0.5, 1.})}}};
  const std::vector<GradientCheck> checks = ValueOf(CheckGradients(*g.get(), options));
  ASSERT_EQ(checks.size(), 1);
  EXPECT_FALSE(checks[0].passed());
  EXPECT_LT(checks[0].analytic * checks[0].numeric, 0);
}

}  // namespace
}  // namespace graphrun::test
