#include "tests/runtime/passes/body_fixture.h"

namespace graphrun::test {
namespace {

class LoopHoisting : public BodyPasses {
 protected:
  // state = tanh(x[t] * weights + state)
  std::string Recurrence(int steps, const TensorShape& x, const TensorShape& weights) {
    const std::string any_shape = g.Const(Scalar(-1));
    const std::string rows = g.Op("TensorListFromTensor", {Feed("x", x), any_shape});
    return Repeat(
        Count(steps), {Random({1}), rows, Random(weights)}, {DT_FLOAT, DT_VARIANT, DT_FLOAT},
        [](TestGraph& f, const std::string& step, const Names& in) {
          const std::string row = f.Op("TensorListGetItem", {in[1], step, f.Const(Scalar(-1))},
                                       {{"element_dtype", DT_FLOAT}});
          const std::string sum = f.Op("AddV2", {f.Op("MatMul", {row, in[2]}), in[0]});
          return Names{f.Op("Tanh", {sum}), in[1], in[2]};
        });
  }

  bool MultipliesInside(const std::string& loop) {
    return OpsOf(BodyAfterOptimizing(loop, {loop + ":2"})).find("MatMul") != std::string::npos;
  }
};

TEST_F(LoopHoisting, RowsAreMultipliedBeforeTheLoop) {
  EXPECT_FALSE(MultipliesInside(Recurrence(4, {5, 2, 3}, {3, 12})));
}

TEST_F(LoopHoisting, ProductsThatWouldTakeMuchMemoryStay) {
  EXPECT_TRUE(MultipliesInside(Recurrence(4, {5, 2, 3}, {3, 25})));
}

TEST_F(LoopHoisting, AProductThatDoesNotFitFailsOnlyIfTheLoopRuns) {
  const std::string loop = Recurrence(0, {5, 2, 3}, {4, 12});
  EXPECT_TRUE(MultipliesInside(loop));
  feeds.back().second = Scalar(1);
  EXPECT_ERROR(g.Run(feeds, {loop + ":2"}).status(), InvalidArgument, "inner dimensions differ");
}

TEST_F(LoopHoisting, ReadingPastTheRowsStillFails) {
  const std::string loop = Recurrence(6, {5, 2, 3}, {3, 12});
  EXPECT_ERROR(g.Run(feeds, {loop + ":2"}).status(), InvalidArgument, "(TensorListGetItem)");
}

TEST_F(LoopHoisting, InvariantsAreComputedOnceAndOnlyIfTheLoopRuns) {
  const std::string count = Count(3);
  feeds.emplace_back(g.Placeholder("index", TensorShape(), DT_INT32), Scalar(1));
  const std::string loop =
      Repeat(count, {Feed("x", {4}), Feed("table", {2, 4}), "index"},
             {DT_FLOAT, DT_FLOAT, DT_INT32}, [](TestGraph& f, const std::string&, const Names& in) {
               const std::string row = f.Op("Exp", {f.Op("Gather", {in[1], in[2]})});
               return Names{f.Op("Mul", {in[0], row}), in[1], in[2]};
             });
  EXPECT_EQ(OpsOf(BodyAfterOptimizing(loop, {loop + ":2"})), "AddV2 Mul");
  feeds[1].second = Scalar(9);
  EXPECT_ERROR(g.Run(feeds, {loop + ":2"}).status(), InvalidArgument, "(Gather)");
  feeds[0].second = Scalar(0);
  Optimized({loop + ":2"});
}

TEST_F(LoopHoisting, RandomNumbersAreDrawnInEachIteration) {
  const std::string loop = Repeat(Count(3), {Feed("x", {2})}, {DT_FLOAT},
                                  [](TestGraph& f, const std::string&, const Names& in) {
                                    const std::string noise =
                                        f.Op("RandomUniform", {f.Const(Vector({2}))},
                                             {{"dtype", DT_FLOAT}, {"seed", 1}});
                                    return Names{f.Op("Sub", {f.Op("Exp", {noise}), in[0]})};
                                  });
  EXPECT_EQ(OpsOf(BodyAfterOptimizing(loop, {loop + ":2"})), "AddV2 RandomUniform Exp Sub");
}

}  // namespace
}  // namespace graphrun::test
