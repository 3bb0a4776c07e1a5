#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, FoldConstantsAndStaticShapes) {
  const std::string x = Feed("x", {2, 3});
  const std::string halves =
      g.Op("Split", {g.Const(Scalar<int32>(0)), g.Op("Exp", {Random({6})})}, {{"num_split", 2}});
  const std::string size = g.Op("Cast", {g.Op("Size", {g.Op("Neg", {x})})}, {{"DstT", DT_FLOAT}});
  EXPECT_EQ(Optimized({g.Op("Sub", {x, g.Op("Mul", {halves + ":1", size})})}), "Sub");
}

TEST_F(Passes, DoNotFoldPastAFedConstant) {
  const std::string constant = Random({2});
  feeds.emplace_back(constant, Iota({3}));
  EXPECT_EQ(Optimized({g.Op("Neg", {constant})}), "Neg");
}

TEST_F(Passes, LeaveAFoldThatIsTooLarge) {
  const std::string fill = g.Op("Fill", {g.Const(Vector<int32>({1 << 20})), Random({})});
  EXPECT_EQ(Optimized({fill}), "Fill");
}

TEST_F(Passes, KeepTheEffectsBehindAShape) {
  const std::string assign = g.Op("Assign", {g.Variable("v", {2}), Random({2})});
  const std::string shape = g.Op("Shape", {g.Op("Identity", {Feed("x", {3}), "^" + assign})});
  EXPECT_EQ(Optimized({shape}), "VariableV2 Assign Identity Shape");
}

}  // namespace
}  // namespace graphrun::test
