// Many threads on one session. `make sanitize-threads` runs these under ThreadSanitizer.
#include <atomic>
#include <thread>

#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

class Concurrency : public ::testing::Test {
 protected:
  static constexpr int kThreads = 4;
  static constexpr int kRuns = 50;

  // Calls `work(thread, run)`.
  static void OnEachThread(const std::function<void(int, int)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&work, thread] {
        for (int run = 0; run < kRuns; ++run) work(thread, run);
      });
    }
  }

  std::string Handle(const TensorShape& shape) {
    return g.Op("VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", shape}});
  }

  Session Start() const { return Session(g.get(), {.threads = 1}); }

  TestGraph g;
};

TEST_F(Concurrency, FirstRunsShareFoldedAndPackedWeightsAndFunctions) {
  const std::string x = g.Placeholder("x", {-1, 4, 4, 8});
  const std::string filter = g.Op("Neg", {g.Const(Iota({3, 3, 8, 16}))});
  const std::string features =
      g.Op("Conv2D", {x, filter}, {{"strides", std::vector<int64_t>(4, 1)}, {"padding", "SAME"}});
  const NameAttrList dense = TestFunction("dense", {DT_FLOAT}, [](TestGraph& f, const Names& in) {
    const std::string rows = f.Op("Reshape", {in[0], f.Const(Vector({-1, 256}))});
    return Names{f.Op("MatMul", {rows, f.Const(Iota({256, 8}))})};
  });
  const std::string y =
      g.Op("If", {g.Placeholder("p", {}, DT_BOOL), features},
           {{"then_branch", dense}, {"else_branch", dense}, {"Tout", DataTypeVector{DT_FLOAT}}});
  const auto feeds = [&](int batch) {
    return Feeds{{x, Iota({batch, 4, 4, 8})}, {"p", Scalar(batch % 2 == 0)}};
  };
  std::vector<Tensor> expected;
  for (int batch = 0; batch < 12; ++batch)
    expected.push_back(ValueOf(Start().Run(feeds(batch), {y}))[0]);
  Session session = Start();
  OnEachThread([&](int thread, int run) {
    const int batch = (thread + run) % 12;
    EXPECT_TENSOR(ValueOf(session.Run(feeds(batch), {y}))[0], expected[batch]);
  });
}

TEST_F(Concurrency, ReadersSeeWholeUpdatesAndNoneIsLost) {
  const std::string v = Handle({2});
  const std::string ones = g.Const(Vector<float>({1, 1}));
  const std::string rows = g.Const(Vector({0, 1}));
  const std::string reset = g.Op("AssignVariableOp", {v, g.Const(Vector<float>({0, 0}))});
  const std::string updates[] = {g.Op("AssignAddVariableOp", {v, ones}),
                                 g.Op("ResourceScatterAdd", {v, rows, ones}),
                                 g.Op("ResourceApplyGradientDescent",
                                      {v, g.Const(Scalar(-1.F)), ones}, {{"use_locking", true}})};
  const std::string reads[] = {g.Op("ReadVariableOp", {v}, {{"dtype", DT_FLOAT}}),
                               g.Op("ResourceGather", {v, rows}, {{"dtype", DT_FLOAT}})};
  Session session = Start();
  ASSERT_OK(session.Run({}, {}, {reset}).status());
  OnEachThread([&](int thread, int run) {
    const Tensor seen =
        ValueOf(session.Run({}, {reads[run % 2]}, {updates[(thread + run) % 3]}))[0];
    EXPECT_EQ(seen.values<float>()[0], seen.values<float>()[1]);
  });
  EXPECT_TENSOR(ValueOf(session.Run({}, {reads[0]}))[0],
                Vector<float>({kThreads * kRuns, kThreads * kRuns}));
}

TEST_F(Concurrency, RefVariablesTablesAndRandomStreamsAreShared) {
  const std::string count = g.Variable("count", TensorShape());
  const std::string reset = g.Op("Assign", {count, g.Const(Scalar(0.F))});
  const std::string table =
      g.Op("MutableHashTableV2", {}, {{"key_dtype", DT_INT64}, {"value_dtype", DT_FLOAT}});
  const std::string key = g.Placeholder("key", {1}, DT_INT64);
  const std::string noise = g.Op("RandomUniform", {g.Const(Vector({1}))}, {{"dtype", DT_FLOAT}});
  const Names updates = {g.Op("AssignAdd", {count, g.Const(Scalar(1.F))}, {{"use_locking", true}}),
                         g.Op("LookupTableInsertV2", {table, key, noise})};
  const Names totals = {g.Op("Identity", {count}), g.Op("LookupTableSizeV2", {table})};
  Session session = Start();
  ASSERT_OK(session.Run({}, {}, {reset}).status());
  OnEachThread([&](int thread, int run) {
    EXPECT_OK(
        session.Run({{key, Vector<int64>({thread * kRuns + run})}}, totals, updates).status());
  });
  const std::vector<Tensor> results = ValueOf(session.Run({}, totals));
  EXPECT_TENSOR(results[0], Scalar<float>(kThreads * kRuns));
  EXPECT_TENSOR(results[1], Scalar<int64>(kThreads * kRuns));
}

TEST_F(Concurrency, CancellingSomeRunsLeavesTheOthersAlone) {
  const std::string step = g.Placeholder("step", {}, DT_INT32);
  TestLoop loop(&g, "loop", {g.Const(Scalar(0))});
  loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(100))}));
  const std::string last = loop.End({g.Op("Add", {loop.Value(0), loop.Invariant(step)})})[0];
  Session session = Start();
  std::vector<Cancellation> cancellations(kRuns);
  OnEachThread([&](int thread, int run) {
    if (thread == 0) {
      EXPECT_TENSOR(ValueOf(session.Run({{step, Scalar(1)}}, {last}))[0], Scalar(100));
      cancellations[run].Cancel();
      return;
    }
    EXPECT_ERROR(session.Run({{step, Scalar(0)}}, {last}, {}, {&cancellations[run]}).status(),
                 Cancelled, "cancelled");
  });
}

}  // namespace
}  // namespace graphrun::test
