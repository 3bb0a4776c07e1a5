#include <cfenv>
#include <cfloat>

#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

TEST(Denormals, AreFlushedAsInTensorFlowWhetherFedOrFolded) {
  const int64_t count = 100'000;
  Tensor x(DT_FLOAT, {count});
  std::fill_n(x.data<float>(), count, -95.F);
  Tensor zeros(DT_FLOAT, {count});
  std::fill_n(zeros.data<float>(), count, 0.F);
  for (const bool is_fed : {true, false}) {
    TestGraph g;
    const std::string input = is_fed ? g.Placeholder("x", {count}) : g.Const(x);
    g.Add("y", "DivNoNan", {g.Const(Scalar(1.F)), g.Op("Exp", {input})});
    const Feeds feeds = is_fed ? Feeds{{"x", x}} : Feeds();
    EXPECT_TENSOR(ValueOf(g.Run(feeds, {"y"}, {.threads = 3}))[0], zeros, 0);
  }
}

TEST(Denormals, CountAsZeroInOperandsOfEitherWidth) {
  EXPECT_TENSOR(RunOp("Greater", {Scalar(FLT_MIN / 4), Scalar(0.F)}), Scalar(false));
  EXPECT_TENSOR(RunOp("Mul", {Scalar(DBL_MIN / 4), Scalar(1e300)}), Scalar(0.0), 0);
}

TEST(Denormals, TheCallerGetsItsModeBackAndLendsItToNoKernel) {
  TestGraph g;
  g.Add("y", "AddV2", {g.Placeholder("x", {}), g.Const(Scalar(1e-10F))});
  std::fesetround(FE_UPWARD);
  const auto results = g.Run({{"x", Scalar(1.F)}}, {"y"});
  EXPECT_FALSE(g.Run({{"x", Scalar(1.0)}}, {"y"}).ok());
  const volatile float one = 1;
  const volatile float rounded_up = one + 1e-10F;
  std::fesetround(FE_TONEAREST);
  EXPECT_TENSOR(ValueOf(results)[0], Scalar(1.F), 0);
  EXPECT_GT(rounded_up, 1);
  const volatile float tiny = FLT_MIN;
  EXPECT_GT(tiny / 2, 0);
}

}  // namespace
}  // namespace graphrun::test
