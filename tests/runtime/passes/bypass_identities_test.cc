#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, BypassIdentitiesAndIdleControlEdges) {
  const std::string x = g.Op("StopGradient", {g.Op("Identity", {Feed("x", {2})})});
  const std::string idle = g.Op("NoOp", {"^" + g.Op("Identity", {Random({1})})});
  const std::string same = g.Op("IdentityN", {g.Op("Mul", {g.Const(Scalar(1.F)), x}), Random({1})});
  EXPECT_EQ(Optimized({g.Op("Identity", {g.Op("Neg", {same}), "^" + idle})}), "Neg");
}

}  // namespace
}  // namespace graphrun::test
