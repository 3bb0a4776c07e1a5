#include "tests/runtime/passes/body_fixture.h"

namespace graphrun::test {
namespace {

NameAttrList Applying(const std::string& op) {
  return TestFunction(op, {DT_FLOAT},
                      [&](TestGraph& f, const Names& in) { return Names{f.Op(op, in)}; });
}

TEST_F(Passes, AConstantConditionLeavesOneBranch) {
  const std::string x = Feed("x", {3});
  const std::string is_false = g.Op("LogicalNot", {g.Const(Scalar(true))});
  const DataTypeVector types = {DT_FLOAT};
  EXPECT_EQ(
      Optimized({g.Op(
          "If", {is_false, x},
          {{"then_branch", Applying("Sin")}, {"else_branch", Applying("Cos")}, {"Tout", types}})}),
      "Cos");
  for (const auto& [index, op] : {std::pair(0, "Sin"), {1, "Cos"}, {7, "Cos"}, {-1, "Cos"}}) {
    const AttrMap attrs = {{"branches", std::vector{Applying("Sin"), Applying("Cos")}},
                           {"Tout", types}};
    EXPECT_EQ(Optimized({g.Op("Case", {g.Const(Scalar(index)), x}, attrs)}), op) << index;
  }
}

}  // namespace
}  // namespace graphrun::test
