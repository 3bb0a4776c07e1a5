// Runs whose launches have been recorded give what any other run does.
#include <thread>

#include "tests/gpu/gpu_fixture.h"

namespace graphrun::test {
namespace {

class Replays : public ::testing::Test {
 protected:
  // Steps that do not fuse, on rows of 4.
  std::string Layers(std::string x) {
    for (int i = 0; i < 6; ++i) x = s.g.Op("Softmax", {s.g.Op("MatMul", {x, s.Const({4, 4})})});
    return x;
  }

  // Runs on both devices, in sessions that last for the test.
  void ExpectSameRun(const Feeds& feeds) {
    if (!on_gpu) on_gpu.emplace(s.g.get(), kOnGpu);
    const auto want = Session(s.g.get()).Run(feeds, s.fetches);
    const auto got = on_gpu->Run(feeds, s.fetches);
    ASSERT_EQ(got.status().code(), want.status().code()) << got.status();
    for (size_t i = 0; want.ok() && i < want->size(); ++i)
      EXPECT_TENSOR((*got)[i], (*want)[i], 1e-4);
  }

  // Only the simulated device counts them.
  void ExpectReplays(int64_t count) const {
    if (SimCounts() == nullptr) return;
    EXPECT_EQ(SimCounts()->replays - replays_before, count);
  }

  Tensor Rows(int64_t count) { return RandomTensor(s.random, {count, 4}); }

  Scene s;
  const std::string x = s.g.Placeholder("x", {-1, 4});
  const int64_t replays_before = SimCounts() != nullptr ? SimCounts()->replays.load() : 0;
  std::optional<Session> on_gpu;
};

TEST_F(Replays, BeginWithTheThirdRunAndTakeNewValues) {
  s.fetches = {Layers(x)};
  for (int run = 0; run < 5; ++run) ExpectSameRun({{x, Rows(3)}});
  ExpectReplays(3);
}

TEST_F(Replays, ServeOnlyTheShapesAndHostValuesThatWereRecorded) {
  const std::string order = s.g.Placeholder("order", {2}, DT_INT32);
  s.fetches = {s.g.Op("Transpose", {Layers(x), order})};
  for (const int64_t rows : {4, 2, 4, 4, 4, 4, 2, 4})
    ExpectSameRun({{x, Rows(rows)}, {order, Vector<int32>({1, 0})}});
  ExpectSameRun({{x, Rows(4)}, {order, Vector<int32>({0, 1})}});
  ExpectSameRun({{x, Rows(4)}, {order, Vector<int32>({0, 0})}});
  ExpectReplays(4);
}

TEST_F(Replays, ReportAnIndexOutOfRange) {
  const std::string indices = s.g.Placeholder("indices", {2}, DT_INT32);
  s.fetches = {Layers(s.g.Op("Gather", {s.Const({3, 4}), indices}))};
  for (const int32 index : {0, 1, 2, 3, 1}) ExpectSameRun({{indices, Vector<int32>({1, index})}});
  ExpectReplays(2);  // The run that fails is one, and its recording goes with it.
}

TEST_F(Replays, DoNotRepeatRandomNumbers) {
  const std::string noise = s.g.Op("RandomUniform", {s.g.Const(Vector<int32>({2, 4}))},
                                   {{"dtype", DT_FLOAT}, {"seed", 1}});
  const std::string y = Layers(noise);
  Session session(s.g.get(), kOnGpu);
  Session on_cpu(s.g.get());
  for (int run = 0; run < 5; ++run)
    EXPECT_TENSOR(ValueOf(session.Run({}, {noise, y}))[0], ValueOf(on_cpu.Run({}, {noise}))[0]);
  ExpectReplays(3);
}

TEST_F(Replays, LeaveTheValuesOfEarlierIterationsAlone) {
  const std::string start = s.X({2, 4});
  TestLoop loop(&s.g, "loop", {s.Int(0), start, start});
  loop.While(s.g.Op("Less", {loop.Head(0), loop.Invariant(s.Int(6))}));
  std::string next = loop.Value(1);
  for (int i = 0; i < 12; ++i)
    next = s.g.Op("LogSoftmax", {s.g.Op("Transpose", {next, loop.Const(Vector<int32>({1, 0}))})});
  s.fetches =
      loop.End({s.g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}), next, loop.Value(1)});
  ExpectSameRun(s.feeds);
  ExpectReplays(4);
}

TEST_F(Replays, DoNotHappenInABranchThatIsNotTaken) {
  const std::string is_taken = s.g.Placeholder("is_taken", {}, DT_BOOL);
  const std::string branches = s.g.Op("Switch", {x, is_taken});
  s.fetches = {s.g.Op("Merge", {branches, Layers(branches + ":1")})};
  for (const bool taken : {true, true, true, false, true, false})
    ExpectSameRun({{x, Rows(2)}, {is_taken, Scalar(taken)}});
  ExpectReplays(2);
}

TEST_F(Replays, OfSeveralThreadsDoNotMix) {
  const std::string y = Layers(x);
  Session session(s.g.get(), kOnGpu);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 3; ++i) {
    const Tensor rows = Rows(3);
    const Tensor want = ValueOf(Session(s.g.get()).Run({{x, rows}}, {y}))[0];
    threads.emplace_back([&, rows, want] {
      for (int run = 0; run < 30; ++run)
        EXPECT_TENSOR(ValueOf(session.Run({{x, rows}}, {y}))[0], want, 1e-6);
    });
  }
}

}  // namespace
}  // namespace graphrun::test
