#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, SkipAProductThatIsOnlyWaitedForButNotTheEffectsBeforeIt) {
  const std::string assign = g.Op("Assign", {g.Variable("v", {2, 2}), Random({2, 2})});
  const std::string product = g.Op("MatMul", {g.Op("Identity", {assign}), Feed("x", {2, 2})});
  EXPECT_EQ(Optimized({g.Op("Neg", {"v", "^" + product})}), "VariableV2 Assign Identity NoOp Neg");
}

}  // namespace
}  // namespace graphrun::test
