#include "runtime/executor/session.h"

#include <filesystem>
#include <set>
#include <thread>

#include "runtime/core/thread_pool.h"
#include "runtime/executor/prepared_call.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

Tensor Fetch(Session& session, const std::string& name, const Feeds& feeds = {}) {
  return ValueOf(session.Run(feeds, {name})).at(0);
}

// y = relu(x * w + b), for any number of rows of 64.
TestGraph DenseLayer() {
  std::mt19937 random(1);
  TestGraph g;
  const std::string weights = g.Op("Neg", {g.Const(RandomTensor(random, {64, 64}))});
  const std::string product = g.Op("MatMul", {g.Placeholder("x", {kUnknownDim, 64}), weights});
  g.Add("y", "Relu", {g.Op("BiasAdd", {product, g.Const(RandomTensor(random, {64}))})});
  return g;
}

constexpr const char* kGraphWithUnknownOps = R"(
  node { name: 'reader' op: 'Reader' }
  node { name: 'decode' op: 'Decode' input: 'reader' }
  node { name: 'decode_again' op: 'Decode' input: 'reader' }
  node { name: 'y' op: 'Mul' input: ['decode:1', 'decode_again']
         attr { key: 'T' value { type: DT_FLOAT } } })";

TEST(Session, ReportsAllMissingOpsAtOnceAndOnlyWhenNeeded) {
  Session session(std::make_shared<Graph>(ValueOf(ImportText(kGraphWithUnknownOps))));
  EXPECT_ERROR(session.Run({}, {"y"}).status(), Unimplemented,
               "unknown op Decode (node 'decode' and 1 more); unknown op Reader (node 'reader')");
  EXPECT_TENSOR(Fetch(session, "y", {{"decode:1", Scalar(2.F)}, {"decode_again", Scalar(3.F)}}),
                Scalar(6.F));
  EXPECT_TENSOR(Fetch(session, "reader:3", {{"reader:3", Scalar(true)}}), Scalar(true));
}

TEST(Session, SaysWhichOpsAreOutOfScopeAndWhatToFeed) {
  Session session(std::make_shared<Graph>(ValueOf(ImportText(R"(
    node { name: 'data' op: 'TFRecordReaderV2' }
    node { name: 'next' op: 'ReaderReadV2' input: 'data' }
    node { name: 'call' op: 'PyFunc' }
    node { name: 'y' op: 'Mul' input: ['next:1', 'call']
           attr { key: 'T' value { type: DT_FLOAT } } }
    node { name: 'log' op: 'WriteScalarSummary' input: 'y' }
    node { name: 'all' op: 'CollectiveReduce' })"))));
  const auto status = [&](const char* target) { return session.Run({}, {}, {target}).status(); };
  EXPECT_ERROR(status("y"), Unimplemented, "leaves out readers and staging areas on purpose");
  EXPECT_ERROR(status("y"), Unimplemented, "leaves out Python callbacks on purpose");
  EXPECT_ERROR(status("y"), Unimplemented, "feed 'call:0', 'next:1'");
  EXPECT_ERROR(status("log"), Unimplemented, "summary writers on purpose: leave them out");
  EXPECT_ERROR(status("all"), Unimplemented, "TPU, collective and distributed ops");
  EXPECT_TENSOR(Fetch(session, "y", {{"next:1", Scalar(2.F)}, {"call", Scalar(3.F)}}), Scalar(6.F));
}

TEST(Session, ChecksFeeds) {
  const TestGraph g = DenseLayer();
  const Tensor x = Iota({1, 64});
  EXPECT_ERROR(g.Run({}, {"y"}).status(), InvalidArgument, "placeholder 'x' (float[?,64])");
  EXPECT_ERROR(g.Run({{"x", Iota({1, 3})}}, {"y"}).status(), InvalidArgument,
               "'x:0' has shape [?,64], but was fed a tensor float[1,3]");
  EXPECT_ERROR(g.Run({{"x", Scalar<int32>(1)}}, {"y"}).status(), InvalidArgument, "'x:0' is float");
  EXPECT_ERROR(g.Run({{"x", x}, {"x:0", x}}, {"y"}).status(), InvalidArgument, "fed twice");
}

TEST(Session, UsesADefaultUnlessItIsFed) {
  TestGraph g;
  g.Add("rate", "PlaceholderWithDefault", {g.Const(Scalar(1.F))},
        {{"shape", PartialTensorShape()}});
  g.Add("y", "Neg", {"rate", "^rate"});
  Session session(g.get());
  EXPECT_TENSOR(Fetch(session, "y"), Scalar(-1.F));
  EXPECT_TENSOR(Fetch(session, "y", {{"rate", Vector<float>({2, 3})}}), Vector<float>({-2, -3}));
}

TEST(Session, FeedsOneOutputOfANodeThatStillRuns) {
  TestGraph g;
  g.Add("parts", "Unpack", {g.Const(Iota({2}))}, {{"num", 2}});
  g.Add("y", "Sub", {"parts:0", "parts:1"});
  EXPECT_TENSOR(ValueOf(g.Run({{"parts:0", Scalar(10.F)}}, {"y"}))[0], Scalar(9.F));
}

TEST(Session, NothingUnneededCanFailARun) {
  const std::string terabyte = R"(
    node { name: 'huge' op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } }
           attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_content: 'abcd'
                                                tensor_shape { dim { size: 250000000000 } } } } } }
    node { name: 'idle' op: 'NoOp' })";
  Session session(std::make_shared<Graph>(ValueOf(ImportText(terabyte))));
  EXPECT_OK(session.Run({}, {}, {"idle"}).status());
  EXPECT_ERROR(session.Run({}, {"huge"}).status(), InvalidArgument, "node 'huge' (Const)");
}

TEST(Session, ReportsAShapeConflictBeforeAnythingRuns) {
  TestGraph g;
  g.Add("set", "Assign", {g.Variable("v", {1}), g.Const(Iota({1}))});
  g.Add("y", "Add", {g.Placeholder("x", PartialTensorShape()), g.Const(Iota({3})), "^set"});
  Session session(g.get());
  EXPECT_ERROR(session.Run({{"x", Iota({2})}}, {"y"}).status(), InvalidArgument,
               "node 'y' (Add): shapes [2] and [3] do not broadcast");
  EXPECT_ERROR(session.Run({}, {"v"}).status(), FailedPrecondition, "variable 'v' has no value");
}

TEST(Session, WorksAfterAnError) {
  TestGraph g;
  g.Add("y", "Gather", {g.Const(Iota({3})), g.Placeholder("i", TensorShape(), DT_INT32)});
  Session session(g.get());
  EXPECT_ERROR(session.Run({{"i", Scalar<int32>(3)}}, {"y"}).status(), InvalidArgument,
               "node 'y' (Gather)");
  EXPECT_TENSOR(Fetch(session, "y", {{"i", Scalar<int32>(2)}}), Scalar(2.F));
}

TEST(Session, NeverWritesToFeedsConstantsOrEarlierResults) {
  TestGraph g;
  const std::string constant = g.Const(Vector<float>({1, 2}));
  const std::string view = g.Op("Reshape", {constant, g.Op("Shape", {g.Placeholder("x", {2})})});
  g.Add("y", "Add", {g.Op("Neg", {"x"}), g.Op("Neg", {view})});
  Session session(g.get(), {.optimize = false});
  const Feeds feeds = {{"x", Vector<float>({3, 4})}};
  Fetch(session, constant).data<float>()[0] = 9;
  const Tensor first = Fetch(session, "y", feeds);
  EXPECT_TENSOR(Fetch(session, "y", {{"x", first}}), Vector<float>({3, 4}));
  EXPECT_TENSOR(first, Vector<float>({-4, -6}));
  EXPECT_TENSOR(feeds[0].second, Vector<float>({3, 4}));
}

TEST(Session, PlansShareOnePackedCopyOfTheWeights) {
  const TestGraph g = DenseLayer();
  Session session(g.get(), {.threads = 1});
  Fetch(session, "y", {{"x", Iota({1, 64})}});
  const size_t bytes = session.WeightBytes();
  EXPECT_GE(bytes, sizeof(float) * 64 * 64);
  Fetch(session, "y:0", {{"x", Iota({1, 64})}});
  EXPECT_EQ(session.WeightBytes(), bytes);
}

TEST(Session, RunsFromManyThreadsWithChangingShapes) {
  const TestGraph g = DenseLayer();
  std::mt19937 random(2);
  const Tensor x = RandomTensor(random, {12, 64});
  const Tensor want = ValueOf(g.Run({{"x", x}}, {"y"}, {.optimize = false}))[0];
  Session session(g.get(), {.threads = 1});
  std::vector<std::jthread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 100; ++i) {
        const int rows = (i + t) % 13;
        EXPECT_TENSOR(Fetch(session, "y", {{"x", x.Slice(0, rows)}}), want.Slice(0, rows));
      }
    });
  }
}

TEST(Session, OneThreadCreatesNone) {
  const auto thread_ids = [] {
    return std::set<std::filesystem::path>(std::filesystem::directory_iterator("/proc/self/task"),
                                           {});
  };
  const TestGraph g = DenseLayer();
  SetThreadPool(nullptr);  // A new pool has no threads yet.
  const auto before = thread_ids();
  for (const bool optimize : {false, true}) {
    EXPECT_OK(g.Run({{"x", Iota({512, 64})}}, {"y"}, {1, optimize}).status());
  }
  EXPECT_TRUE(std::ranges::includes(before, thread_ids()));
  EXPECT_OK(g.Run({{"x", Iota({512, 64})}}, {"y"}, {.threads = 4}).status());
  EXPECT_FALSE(std::ranges::includes(before, thread_ids()));
}

}  // namespace
}  // namespace graphrun::test
