#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Fusions, ExpandingGivesBackTheNodesUnderTheirNames) {
  const std::string x = Feed("x", {1, 6, 6, 4});
  const std::string conv = g.Add("conv", "Conv2D", {x, Random({1, 1, 4, 4})}, kSame);
  const std::string depthwise =
      g.Add("depthwise", "DepthwiseConv2dNative", {conv, Random({3, 3, 4, 1})}, kSame);
  const std::string product = g.Add("product", "BatchMatMulV2", {depthwise, Random({4, 4})});
  const std::string y = g.Op("Mul", {g.Op("Exp", {x}), g.Op("Relu", {g.Op("Add", {product, x})})});
  CallGraph call = g.Call(feeds, {y});
  const std::string written = OpsOf(call);
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  ASSERT_EQ(OpsOf(call), "_ConvolutionPair _PackedContraction _FusedElementwise");

  Rewriter rewriter(&call);
  ASSERT_OK(
      ExpandFusions(&rewriter, [](const Node& node) { return node.op() == "_ConvolutionPair"; }));
  EXPECT_EQ(OpsOf(call),
            "_PackedConvolution _PackedConvolution _PackedContraction _FusedElementwise");
  ASSERT_OK(ExpandFusions(&rewriter, [](const Node&) { return true; }));
  EXPECT_EQ(OpsOf(call), written);
  EXPECT_EQ(ValueOf(call.graph.FindNode(conv))->op(), "Conv2D");
  EXPECT_EQ(ValueOf(call.graph.FindNode(product))->op(), "BatchMatMulV2");
}

TEST_F(Fusions, ExpandingAGroupGivesEachOutputItsNodeBack) {
  const std::string gates =
      g.Op("Split", {g.Const(Scalar(1)), Feed("x", {2, 8})}, {{"num_split", 2}});
  const std::string state = g.Add("state", "Add", {gates, gates + ":1"});
  CallGraph call = g.Call(feeds, {g.Add("y", "Tanh", {state}), state});
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  ASSERT_EQ(OpsOf(call), "_FusedElementwise");
  Rewriter rewriter(&call);
  ASSERT_OK(ExpandFusions(&rewriter, [](const Node&) { return true; }));
  EXPECT_EQ(OpsOf(call), "Split Add Tanh");
  EXPECT_EQ(call.results->input(0).node->name(), "y");
  EXPECT_EQ(call.results->input(1).node->name(), "state");
  EXPECT_EQ(call.results->input(1).node->input(1).index, 1);
}

TEST_F(Fusions, ATransposeThatTwoProductsTookInIsExpandedOnce) {
  const std::string x = Transposed(Feed("x", {3, 4}), {1, 0});
  CallGraph call = g.Call(feeds, {g.Op("MatMul", {x, "x"}), g.Op("MatMul", {"x", x})});
  WeightCache weights;
  ASSERT_OK(Optimize(&call, &weights));
  ASSERT_EQ(OpsOf(call), "_Contraction _Contraction");
  Rewriter rewriter(&call);
  ASSERT_OK(ExpandFusions(&rewriter, [](const Node&) { return true; }));
  EXPECT_EQ(OpsOf(call), "Transpose MatMul MatMul");
}

}  // namespace
}  // namespace graphrun::test
