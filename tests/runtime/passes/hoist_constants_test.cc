#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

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

TEST_F(Passes, HoistTheManyConstantsOfOneReader) {
  constexpr int kCount = 50'000;
  std::vector<std::string> terms;
  for (int i = 0; i < kCount; ++i) terms.push_back(g.Const(Scalar(1.F), {"^" + g.Op("NoOp", {})}));
  CallGraph call = g.Call(feeds, {g.Op("AddN", terms)});
  Rewriter rewriter(&call);
  ASSERT_OK(HoistConstants(&rewriter));
  const Node& sum = *call.results->input(0).node;
  EXPECT_EQ(std::ssize(sum.control_inputs()), kCount);
  EXPECT_NE(UnconditionalConstant(sum.input(0)), nullptr);
}

}  // namespace
}  // namespace graphrun::test
