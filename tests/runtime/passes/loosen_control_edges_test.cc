#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, DropAControlEdgeThatOrdersNoEffect) {
  const std::string product = g.Op("MatMul", {Feed("x", {2, 3}), Random({3, 4})});
  const std::string done = g.Op("NoOp", {"^" + product});
  const std::string y = g.Op("Identity", {g.Op("Relu", {product}), "^" + done});
  EXPECT_EQ(Optimized({y}), Optimized({g.Op("Relu", {product})}));
}

TEST_F(Passes, StillRunACheckThatIsOnlyWaitedFor) {
  feeds.emplace_back(g.Placeholder("index", {}, DT_INT32), Scalar(7));
  const std::string check = g.Op("Gather", {Feed("x", {3}), "index"});
  const std::string y = g.Op("Neg", {"x", "^" + g.Op("NoOp", {"^" + check})});
  EXPECT_ERROR(g.Run(feeds, {y}).status(), InvalidArgument, "(Gather)");
}

TEST_F(Passes, KeepACheckBeforeTheEffectThatWaitsForIt) {
  g.Variable("v", {3});
  g.Placeholder("index", {}, DT_INT32);
  const std::string check = g.Op("Gather", {g.Placeholder("x", {3}), "index"});
  const std::string assign = g.Op("Assign", {"v", g.Op("Neg", {"x", "^" + check})});
  Session session(g.get());
  EXPECT_ERROR(session.Run({{"x", Iota({3})}, {"index", Scalar(7)}}, {assign, check}).status(),
               InvalidArgument, "(Gather)");
  EXPECT_ERROR(session.Run({}, {"v"}).status(), FailedPrecondition, "has no value");
}

}  // namespace
}  // namespace graphrun::test
