#include "runtime/graph/infer_shapes.h"

#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

std::string ShapeOf(const TestGraph& g, const std::string& tensor) {
  return ValueOf(InferShapes(*g.get())).Of(ValueOf(g.get()->FindTensor(tensor))).DebugString();
}

// shape(x)[axis]
std::string SizeOf(TestGraph& g, const std::string& x, int axis) {
  return g.Op("StridedSlice",
              {g.Op("Shape", {x}), g.Const(Vector<int32>({axis})),
               g.Const(Vector<int32>({axis + 1})), g.Const(Vector<int32>({1}))},
              {{"shrink_axis_mask", 1}});
}

TEST(InferShapes, CarriesPartlyKnownValuesFromShapeToReshape) {
  TestGraph g;
  g.Placeholder("x", {kUnknownDim, 7, 5, 4});
  const std::string rest = g.Const(Scalar<int32>(-1));
  g.Add("flat", "Reshape", {"x", g.Op("Pack", {SizeOf(g, "x", 0), rest})});
  g.Add("rows", "Reshape", {"x", g.Op("Pack", {SizeOf(g, "x", 0), SizeOf(g, "x", 2), rest})});
  EXPECT_EQ(ShapeOf(g, "flat"), "[?,140]");
  EXPECT_EQ(ShapeOf(g, "rows"), "[?,5,28]");
}

TEST(InferShapes, ComputesWithKnownPartsOfAShape) {
  TestGraph g;
  g.Placeholder("x", {kUnknownDim, 7});
  g.Placeholder("n", TensorShape(), DT_INT32);
  const std::string twice = g.Op("Mul", {SizeOf(g, "x", 1), g.Const(Scalar<int32>(2))});
  g.Add("y", "Fill", {g.Op("Pack", {"n", twice}), g.Const(Scalar(0.F))});
  EXPECT_EQ(ShapeOf(g, "y"), "[?,14]");
}

TEST(InferShapes, OneMinusOneStandsForDifferentSizes) {
  TestGraph g;
  const std::string sizes =
      g.Op("Pack", {g.Const(Scalar<int32>(-1)), g.Placeholder("n", TensorShape(), DT_INT32)});
  g.Add("a", "Reshape", {g.Placeholder("x", {kUnknownDim}), sizes});
  g.Add("b", "Reshape", {g.Placeholder("y", {kUnknownDim}), sizes});
  const std::string column = g.Op("Sum", {"a", g.Const(Scalar<int32>(1))});
  const std::string pairs = g.Op("Pack", {column, column}, {{"axis", 1}});
  g.Add("z", "Reshape", {pairs, g.Op("Pack", {SizeOf(g, "b", 0), g.Const(Scalar<int32>(-1))})});
  EXPECT_EQ(ShapeOf(g, "z"), "[?,?]");
}

TEST(InferShapes, EvaluatesALongChainOfConstantsWithoutRecursion) {
  TestGraph g;
  std::string sizes = g.Const(Vector<int32>({2, 3}));
  for (int i = 0; i < 30'000; ++i) sizes = g.Op("Identity", {sizes});
  g.Add("y", "Fill", {sizes, g.Const(Scalar(0.F))});
  EXPECT_EQ(ShapeOf(g, "y"), "[2,3]");
}

TEST(InferShapes, DoesNotTakeADefaultForAConstant) {
  TestGraph g;
  const std::string sizes = g.Op("PlaceholderWithDefault", {g.Const(Vector<int32>({2, 3}))},
                                 {{"shape", TensorShape({2})}});
  g.Add("y", "Fill", {sizes, g.Const(Scalar(0.F))});
  EXPECT_EQ(ShapeOf(g, "y"), "[?,?]");
}

TEST(InferShapes, ReportsConflictsOutsideBranchesOnly) {
  TestGraph g;
  g.Placeholder("x", {8, 100});
  const std::string w = g.Const(Iota({128, 10}));
  g.Add("cond", "Switch", {"x", g.Placeholder("p", TensorShape(), DT_BOOL)});
  g.Add("inside", "MatMul", {"cond:1", w});
  g.Add("after", "MatMul", {g.Op("Merge", {"cond:0", "cond:1"}), w});
  const std::vector<Status> conflicts = ValueOf(InferShapes(*g.get())).conflicts;
  ASSERT_EQ(conflicts.size(), 1);
  EXPECT_ERROR(conflicts[0], InvalidArgument,
               "node 'after' (MatMul): inner dimensions differ, [8,100] x [128,10]");
}

TEST(InferShapes, UsesHintsOnlyForTheOriginalInputsAndNeverForARun) {
  TestGraph g;
  const std::vector<PartialTensorShape> hint = {{4, 3}};
  g.Add("y", "Identity", {g.Placeholder("x", {kUnknownDim, 3})}, {{"_output_shapes", hint}});
  const Graph& graph = *g.get();
  const Output x = ValueOf(graph.FindTensor("x"));
  const Output y = ValueOf(graph.FindTensor("y"));
  EXPECT_EQ(ShapeOf(g, "y"), "[4,3]");
  EXPECT_EQ(InferCertainShapes(graph).Of(y).DebugString(), "[?,3]");
  EXPECT_EQ(ValueOf(InferShapes(graph, {{x, {9, kUnknownDim}}})).Of(y).DebugString(), "[9,3]");
  EXPECT_ERROR(InferShapes(graph, {{x, {9, 2}}}).status(), InvalidArgument,
               "declared with shape [?,3]");
}

}  // namespace
}  // namespace graphrun::test
