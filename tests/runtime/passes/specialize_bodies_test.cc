#include "tests/runtime/passes/body_fixture.h"

namespace graphrun::test {
namespace {

NameAttrList Product(const std::string& activation) {
  return TestFunction(activation, {DT_FLOAT, DT_FLOAT}, [&](TestGraph& f, const Names& in) {
    return Names{f.Op(activation, {f.Op("MatMul", in)})};
  });
}

TEST_F(BodyPasses, ConstantsAndShapesReachIntoBranches) {
  feeds.emplace_back(g.Placeholder("p", TensorShape(), DT_BOOL), Scalar(false));
  const std::string choice = g.Op("If", {"p", Feed("x", {2, 3}), Random({3, 4})},
                                  {{"then_branch", Product("Relu")},
                                   {"else_branch", Product("Tanh")},
                                   {"Tout", DataTypeVector{DT_FLOAT}}});
  const CallGraph& branch = BodyAfterOptimizing(choice, {choice});
  EXPECT_EQ(branch.feed_types.size(), 1);
  EXPECT_EQ(ShapeOfFeed(branch, 0), PartialTensorShape({2, 3}));
}

TEST_F(BodyPasses, SizesThatAreEqualOutsideAreEqualInside) {
  const std::string sizes = g.Placeholder("sizes", {2}, DT_INT32);
  feeds.emplace_back(sizes, Vector({2, 3}));
  const std::string x = g.Op("Reshape", {Feed("x", {6}), sizes});
  const std::string choice =
      g.Op("Case", {Count(0), x, g.Op("Transpose", {x, g.Const(Vector({1, 0}))})},
           {{"branches", std::vector{Product("Relu")}}, {"Tout", DataTypeVector{DT_FLOAT}}});
  CallGraph branch = CopyCall(BodyAfterOptimizing(choice, {choice}));
  const Output operands[] = {branch.Feed(0)->output(0), branch.Feed(1)->output(0)};
  Rewriter rewriter(&branch);
  const auto dim = [&](int operand, int axis) {
    return rewriter.InferredUpTo(*operands[operand].node).HandleOf(operands[operand]).dims()[axis];
  };
  EXPECT_TRUE(dim(0, 0).SameHandle(dim(1, 1)));
  EXPECT_FALSE(dim(0, 0).SameHandle(dim(0, 1)));
}

TEST_F(BodyPasses, ALoopKeepsWhatHoldsInEveryIteration) {
  const std::string loop =
      Repeat(Count(3), {Random({3, 3}), Feed("x", {2, 3}), Random({1, 3})},
             {DT_FLOAT, DT_FLOAT, DT_FLOAT}, [](TestGraph& f, const std::string&, const Names& in) {
               const std::string next = f.Op("MatMul", {in[1], in[0]});
               return Names{f.Op("Identity", {in[0]}), next,
                            f.Op("ConcatV2", {in[2], next, f.Const(Scalar(0))})};
             });
  const CallGraph& body = BodyAfterOptimizing(loop, {loop + ":3", loop + ":4"});
  ASSERT_EQ(body.feed_types.size(), 4);
  EXPECT_EQ(ShapeOfFeed(body, 2), PartialTensorShape({2, 3}));
  EXPECT_EQ(ShapeOfFeed(body, 3), PartialTensorShape({kUnknownDim, 3}));
  // One that is read afterwards stays.
  EXPECT_EQ(BodyAfterOptimizing(loop, {loop + ":2", loop + ":3"}).feed_types.size(), 5);
}

TEST_F(BodyPasses, ConstantsReachIntoACallWithinAV1Branch) {
  feeds.emplace_back(g.Placeholder("p", TensorShape(), DT_BOOL), Scalar(true));
  const std::string x = g.Op("Switch", {Feed("x", {3, 3}), "p"});
  const std::string weights = g.Op("Switch", {Random({3, 3}), "p"});
  const std::string call =
      g.Op("PartitionedCall", {x + ":1", weights + ":1"}, CallOf(Product("Relu")));
  const std::string merged = g.Op("Merge", {call, g.Op("Neg", {weights + ":0"})});
  EXPECT_EQ(BodyAfterOptimizing(call, {merged}).feed_types.size(), 1);
  feeds[0].second = Scalar(false);
  Optimized({merged, merged + ":1"});
}

TEST_F(BodyPasses, OneFunctionServesSeveralShapes) {
  const NameAttrList size = TestFunction(
      "size", {DT_FLOAT}, [](TestGraph& f, const Names& in) { return Names{f.Op("Size", in)}; });
  feeds.emplace_back(g.Placeholder("index", TensorShape(), DT_INT32), Scalar(0));
  const auto size_of = [&](const std::string& x) {
    return g.Op("Case", {"index", x},
                {{"branches", std::vector{size}}, {"Tout", DataTypeVector{DT_INT32}}});
  };
  const auto sizes = ValueOf(g.Run(feeds, {size_of(Random({2})), size_of(Random({3, 4}))}));
  EXPECT_TENSOR(sizes[0], Scalar(2));
  EXPECT_TENSOR(sizes[1], Scalar(12));
}

TEST_F(BodyPasses, ABranchThatIsNotTakenCannotFail) {
  const NameAttrList same = TestFunction("same", {DT_FLOAT, DT_FLOAT},
                                         [](TestGraph&, const Names& in) { return Names{in[0]}; });
  feeds.emplace_back(g.Placeholder("p", TensorShape(), DT_BOOL), Scalar(true));
  const std::string choice = g.Op("If", {"p", Feed("x", {2, 3}), Random({5, 4})},
                                  {{"then_branch", same},
                                   {"else_branch", Product("Relu")},
                                   {"Tout", DataTypeVector{DT_FLOAT}}});
  Optimized({choice});
  feeds[0].second = Scalar(false);
  EXPECT_ERROR(g.Run(feeds, {choice}).status(), InvalidArgument, "/branch_1/");
}

}  // namespace
}  // namespace graphrun::test
