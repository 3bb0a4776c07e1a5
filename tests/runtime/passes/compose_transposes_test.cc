#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Fusions, ComposeTransposesAndDropOneThatMovesNothing) {
  const std::string x = Feed("x", {2, 3, 4});
  const std::string turned = Transposed(x, {1, 2, 0});
  EXPECT_EQ(Optimized({Transposed(Transposed(turned, {0, 2, 1}), {2, 1, 0})}), "Transpose");
  EXPECT_EQ(Optimized({g.Op("Neg", {Transposed(turned, {2, 0, 1})})}), "Neg");
  EXPECT_EQ(Optimized({g.Op("Neg", {Transposed(x, {0, 1, 2})})}), "Neg");
}

TEST_F(Fusions, KeepATransposeThatMayFail) {
  const std::string y = Transposed(Open("x", PartialTensorShape()), {0, 1});
  EXPECT_EQ(StepsForAnySize(y), "Transpose");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 3}}, {{2, 3, 4}}}), 1);
}

TEST_F(Fusions, KeepATransposeThatReadsAVariableBeforeItsAssignment) {
  const std::string variable = g.Variable("v", {2, 3});
  const std::string first = g.Op("Assign", {variable, Random({2, 3})});
  const std::string alias = g.Op("Reshape", {first, Sizes({2, 3})});
  const std::string before = Transposed(alias, {1, 0});
  const std::string second = g.Op("Assign", {variable, Random({2, 3}), "^" + before});
  const std::string back = g.Op("Transpose", {before, Sizes({1, 0}), "^" + second});
  EXPECT_TRUE(Optimized({back}).ends_with("Transpose Assign Transpose"));
}

}  // namespace
}  // namespace graphrun::test
