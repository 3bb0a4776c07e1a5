#include "runtime/executor/forks.h"

#include "runtime/executor/fork_pacer.h"
#include "tests/runtime/passes/pass_fixture.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

class Forks : public Passes {
 protected:
  Forks() { SetAlwaysForks(true); }
  ~Forks() override { SetAlwaysForks(false); }

  // The ops of each fork, with " | " between its lanes.
  Names LanesOf(const std::string& fetch) {
    const CallGraph call = g.Call(feeds, {fetch});
    Plan plan = LayOutPlan(call, ValueOf(PlaceNodes(call, {}, Caller::kUser)));
    FindForks(&plan);
    Names forks;
    for (const Fork& fork : plan.forks) {
      Names lanes;
      for (const std::vector<size_t>& lane : fork.lanes) {
        Names ops;
        for (const size_t step : lane) ops.push_back(plan.steps[step].node->op);
        lanes.push_back(StrJoin(ops, " "));
      }
      forks.push_back(StrJoin(lanes, " | "));
    }
    return forks;
  }

  // Counts up to `limit`, or for ever if that is negative.
  std::string Count(const std::string& start, int32 limit) {
    const std::string name = StrCat("count", ++loops_);
    const auto cond = TestFunction(name + "_cond", {DT_INT32}, [&](TestGraph& f, const Names& in) {
      return Names{f.Op("NotEqual", {in[0], f.Const(Scalar(limit))})};
    });
    const auto body = TestFunction(name, {DT_INT32}, [](TestGraph& f, const Names& in) {
      const std::string next = f.Op("AddV2", {in[0], f.Const(Scalar(1))});
      return Names{f.Op("FloorMod", {next, f.Const(Scalar(1000))})};
    });
    return g.Op("While", {start}, {{"cond", cond}, {"body", body}});
  }

  std::string Index(int32 value) {
    feeds.emplace_back(g.Placeholder("i", TensorShape(), DT_INT32), Scalar(value));
    return "i";
  }

 private:
  int loops_ = 0;
};

TEST_F(Forks, BranchesAreLanesFromWhereTheyPartToWhereTheyJoin) {
  const std::string x = g.Op("Exp", {Feed("x", {4})});
  const std::string left = g.Op("Sin", {g.Op("Neg", {x})});
  EXPECT_EQ(LanesOf(g.Op("Add", {left, g.Op("Cos", {x})})), Names{"Neg Sin | Cos"});
}

TEST_F(Forks, LoopsWithoutEffectsAreLanes) {
  const std::string first = Count(Index(0), 500);
  const std::string sum = g.Op("Add", {first, Count("i", 700)});
  EXPECT_EQ(LanesOf(sum), Names{"While | While"});
  EXPECT_TENSOR(ValueOf(g.Run(feeds, {sum}, {.threads = 2}))[0], Scalar(1200));
}

TEST_F(Forks, AControlEdgeKeepsItsStepsInOneLane) {
  const std::string first = g.Op("Sin", {Feed("x", {4})});
  EXPECT_EQ(LanesOf(g.Op("Add", {first, g.Op("Cos", {"x", "^" + first})})), Names{});
}

TEST_F(Forks, AStepOnATensorArrayIsInNoLaneEvenIfItsHandleIsAString) {
  const std::string array = g.Op("TensorArrayV2", {Index(1)}, {{"dtype", DT_FLOAT}});
  const std::string first = g.Const(Scalar(0));
  const std::string flow =
      g.Op("TensorArrayWriteV2", {array, first, Feed("x", {4}), g.Const(Scalar(0.F))});
  const std::string read = g.Op("TensorArrayReadV2", {array, first, flow}, {{"dtype", DT_FLOAT}});
  EXPECT_EQ(LanesOf(g.Op("Add", {read, g.Op("Cos", {flow})})), Names{});
}

TEST_F(Forks, AStepWithAnEffectIsInNoLane) {
  const std::string first = g.Op("Sin", {Feed("x", {4})});
  const std::string noise = g.Op("RandomUniform", {g.Const(Vector({4}))}, {{"dtype", DT_FLOAT}});
  EXPECT_EQ(LanesOf(g.Op("Add", {first, noise})), Names{});
}

TEST_F(Forks, ALaneThatFailsStopsAnEndlessLoopBesideIt) {
  const std::string failing = g.Add("failing", "FloorDiv", {Index(0), "i"});
  const std::string sum = g.Op("Add", {failing, Count("i", -1)});
  ASSERT_EQ(LanesOf(sum), Names{"FloorDiv | While"});
  const Status status = g.Run(feeds, {sum}, {.threads = 2}).status();
  EXPECT_NE(status.message().find("node 'failing'"), std::string::npos) << status.ToString();
}

// Element-wise steps take their inputs over, and products share their work within a lane.
TEST_F(Forks, RandomGraphsGiveTheSameBitsSideBySide) {
  for (int trial = 0; trial < 30; ++trial) {
    g = TestGraph();
    feeds.clear();
    Names values = {g.Op("Neg", {Feed("x", {64, 64})})};
    const auto any = [&] { return values[random() % values.size()]; };
    for (int i = 0; i < 24; ++i) {
      const int kind = static_cast<int>(random() % 3);
      values.push_back(kind == 0   ? g.Op("Softsign", {any()})
                       : kind == 1 ? g.Op("Softsign", {g.Op("MatMul", {any(), Random({64, 64})})})
                                   : g.Op("AddN", {any(), any()}));
    }
    const std::string y = g.Op("AddN", Names(values.end() - 6, values.end()));
    SetAlwaysForks(false);
    const Tensor want = ValueOf(g.Run(feeds, {y}, {.threads = 3}))[0];
    SetAlwaysForks(true);
    Session session(g.get(), {.threads = 3});
    for (int run = 0; run < 5; ++run) {
      EXPECT_EQ(ValueOf(session.Run(feeds, {y}))[0].tensor_data(), want.tensor_data());
    }
  }
}

// The share of many runs that go side by side, for a fork of ten steps and these microseconds.
double ShareSideBySide(float in_order, float side_by_side) {
  constexpr int kRuns = 10'000;
  ForkPacer pacer;
  int count = 0;
  for (int run = 0; run < kRuns; ++run) {
    const ForkPacer::Way way = pacer.Next();
    if (way == ForkPacer::Way::kInOrder) continue;
    count += way == ForkPacer::Way::kSideBySide;
    pacer.Report(ForkPacer::Time(way == ForkPacer::Way::kSideBySide ? side_by_side : in_order), 10);
  }
  return static_cast<double>(count) / kRuns;
}

TEST(ForkPacer, KeepsToTheQuickerWay) {
  EXPECT_GT(ShareSideBySide(100, 60), 0.99);
  EXPECT_LT(ShareSideBySide(100, 120), 0.02);
  EXPECT_GT(ShareSideBySide(100, 120), 0);
}

TEST(ForkPacer, NeverTriesATinyForkOrOneOfLongSteps) {
  EXPECT_EQ(ShareSideBySide(2, 1), 0);
  EXPECT_EQ(ShareSideBySide(5000, 1), 0);
}

}  // namespace
}  // namespace graphrun::test
