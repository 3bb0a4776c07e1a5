#include "tests/runtime/passes/pass_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Passes, MergeWhatIsComputedTwice) {
  const std::string x = Feed("x", {2, 3});
  const auto flipped = [&] { return g.Op("ReverseV2", {x, g.Const(Vector<int32>({1}))}); };
  const std::string other = g.Op("ReverseV2", {x, g.Const(Vector<int32>({0}))});
  EXPECT_EQ(Optimized({g.Op("AddN", {flipped(), other, flipped()})}), "ReverseV2 ReverseV2 AddN");
}

TEST_F(Passes, DoNotMergeRandomOps) {
  const std::string shape = g.Const(Vector<int32>({2}));
  const auto draw = [&] {
    return g.Op("RandomUniform", {shape}, {{"dtype", DT_FLOAT}, {"seed", 1}});
  };
  EXPECT_EQ(Optimized({draw(), draw()}), "RandomUniform RandomUniform");
}

}  // namespace
}  // namespace graphrun::test
