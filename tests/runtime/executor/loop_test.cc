// v1 loops.
#include <thread>

#include "runtime/executor/plan_compiler.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/passes/passes.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

class Loops : public ::testing::TestWithParam<bool> {
 protected:
  StatusOr<Tensor> Fetch(const std::string& name, const Feeds& feeds = {}) {
    TF_ASSIGN_OR_RETURN(const auto results, g.Run(feeds, {name}, {.optimize = GetParam()}));
    return results[0];
  }

  std::string Int(int value) { return g.Const(Scalar(value)); }

  // A loop whose variable 0 counts up to `limit`.
  TestLoop Counting(const std::string& frame, const std::string& zero, const std::string& limit,
                    Names others) {
    others.insert(others.begin(), zero);
    TestLoop loop(&g, frame, others);
    loop.While(g.Op("Less", {loop.Head(0), loop.Invariant(limit)}));
    return loop;
  }

  std::string Next(TestLoop& loop) { return g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}); }

  // 0 + 1 + ... + (limit - 1)
  std::string SumBelow(const std::string& zero, const std::string& limit) {
    TestLoop loop = Counting("sum", zero, limit, {zero});
    return loop.End({Next(loop), g.Op("Add", {loop.Value(1), loop.Value(0)})})[1];
  }

  TestGraph g;
  const std::string n = g.Placeholder("n", TensorShape(), DT_INT32);
};

INSTANTIATE_TEST_SUITE_P(Optimize, Loops, ::testing::Bool());

TEST_P(Loops, RunAnyNumberOfIterations) {
  const std::string sum = SumBelow(Int(0), n);
  for (const int limit : {0, 1, 2, 100}) {
    EXPECT_TENSOR(ValueOf(Fetch(sum, {{n, Scalar(limit)}})), Scalar(limit * (limit - 1) / 2));
  }
}

TEST_P(Loops, Nest) {
  TestLoop outer = Counting("outer", Int(0), n, {Int(0)});
  const std::string inner_sum = SumBelow(outer.Const(Scalar(0)), outer.Value(0));
  const Names exits = outer.End({Next(outer), g.Op("Add", {outer.Value(1), inner_sum})});
  EXPECT_TENSOR(ValueOf(Fetch(exits[1], {{n, Scalar(5)}})), Scalar(0 + 0 + 1 + 3 + 6));
}

TEST_P(Loops, OfOneNameMayFollowEachOther) {
  EXPECT_TENSOR(ValueOf(Fetch(SumBelow(Int(0), SumBelow(Int(0), n)), {{n, Scalar(4)}})),
                Scalar(15));
}

TEST_P(Loops, HoldBranches) {
  // The steps of the Collatz sequence from n to 1.
  TestLoop loop(&g, "collatz", {Int(0), n});
  loop.While(g.Op("Greater", {loop.Head(1), loop.Const(Scalar(1))}));
  const std::string two = loop.Const(Scalar(2));
  const std::string is_odd =
      g.Op("Equal", {g.Op("FloorMod", {loop.Value(1), two}), loop.Const(Scalar(1))});
  const std::string branch = g.Op("Switch", {loop.Value(1), is_odd});
  const std::string grown =
      g.Op("Add", {g.Op("Mul", {branch + ":1", loop.Const(Scalar(3))}), loop.Const(Scalar(1))});
  const Names exits =
      loop.End({Next(loop), g.Op("Merge", {g.Op("FloorDiv", {branch, two}), grown})});
  EXPECT_TENSOR(ValueOf(Fetch(exits[0], {{n, Scalar(27)}})), Scalar(111));
}

TEST_P(Loops, AreDeadInABranchThatIsNotTaken) {
  const std::string branch = g.Op("Switch", {Int(0), g.Op("Greater", {n, Int(0)})});
  const std::string sum = SumBelow(branch + ":1", Int(4));
  const std::string either = g.Op("Merge", {sum, g.Op("Sub", {branch, Int(1)})});
  EXPECT_TENSOR(ValueOf(Fetch(either, {{n, Scalar(1)}})), Scalar(6));
  EXPECT_TENSOR(ValueOf(Fetch(either, {{n, Scalar(0)}})), Scalar(-1));
  EXPECT_ERROR(Fetch(sum, {{n, Scalar(0)}}).status(), InvalidArgument, "branch that was not taken");
}

TEST_P(Loops, CarryRefs) {
  const std::string variable =
      g.Op("Assign", {g.Variable("v", TensorShape()), g.Const(Scalar(1.F))});
  TestLoop loop = Counting("double", Int(0), n, {variable});
  const std::string doubled =
      g.Op("Assign", {loop.Value(1), g.Op("Add", {loop.Value(1), loop.Value(1)})});
  const Names exits = loop.End({Next(loop), doubled});
  const std::string read = g.Op("Identity", {"v", "^" + exits[1]});
  EXPECT_TENSOR(ValueOf(Fetch(read, {{n, Scalar(10)}})), Scalar(1024.F));
}

TEST_P(Loops, TellWhichInputTheirMergeTook) {
  TestLoop loop = Counting("index", Int(0), n, {Int(0)});
  const Names exits = loop.End({Next(loop), g.Op("Add", {loop.Value(1), loop.Head(0) + ":1"})});
  EXPECT_TENSOR(ValueOf(Fetch(exits[1], {{n, Scalar(4)}})), Scalar(3));
}

TEST_P(Loops, KeepNothingOfPastIterations) {
  const std::string sum = SumBelow(Int(0), n);
  const auto allocations = [&](int limit) {
    ResourceStore resources;
    WeightCache weights;
    const PlanCompiler compiler({&resources, &weights}, nullptr, {.optimize = GetParam()});
    CountingAllocator allocator;
    BufferPool buffers(&allocator);
    RunState run{&buffers};
    std::vector<Tensor> results;
    const auto executor =
        ValueOf(compiler.Compile(g.Call({{n, Scalar(limit)}}, {sum}), Caller::kUser));
    EXPECT_OK(executor->Run({Scalar(limit)}, &run, &results));
    return allocator.count;
  };
  EXPECT_EQ(allocations(1000), allocations(10));
}

TEST_P(Loops, StopWhenCancelledOrOutOfTime) {
  TestLoop loop(&g, "endless", {Int(0)});
  loop.While(loop.Const(Scalar(true)));
  const std::string last = loop.End({loop.Value(0)})[0];
  Session session(g.get(), {.optimize = GetParam()});

  const Cancellation deadline(std::chrono::milliseconds(10));
  EXPECT_ERROR(session.Run({}, {last}, {}, {&deadline}).status(), DeadlineExceeded, "time limit");

  Cancellation cancellation;
  std::thread canceller([&cancellation] { cancellation.Cancel(); });
  EXPECT_ERROR(session.Run({}, {last}, {}, {&cancellation}).status(), Cancelled, "cancelled");
  canceller.join();
}

TEST_P(Loops, NameTheNodeThatFails) {
  TestLoop loop = Counting("divide", Int(0), n, {Int(1)});
  const Names exits =
      loop.End({Next(loop), g.Add("ratio", "FloorDiv", {loop.Value(1), loop.Value(0)})});
  const Status status = Fetch(exits[1], {{n, Scalar(2)}}).status();
  EXPECT_TRUE(status.message().starts_with("node 'ratio' (FloorDiv): ")) << status.ToString();
}

TEST_P(Loops, RefuseFramesThatDoNotFit) {
  const Feeds feeds = {{n, Scalar(2)}};
  TestLoop loop = Counting("mixed", Int(0), n, {});
  const std::string last = loop.End({g.Op("Add", {loop.Value(0), n})})[0];
  EXPECT_ERROR(Fetch(last, feeds).status(), InvalidArgument, "different frames");
  EXPECT_ERROR(Fetch(g.Op("Exit", {n}), feeds).status(), InvalidArgument, "outside any loop");

  TestLoop sound = Counting("sound", Int(0), n, {});
  sound.End({Next(sound)});
  EXPECT_ERROR(Fetch(sound.Value(0), feeds).status(), InvalidArgument, "cannot be fetched");
}

TEST_P(Loops, CannotWaitForTheirOwnResults) {
  TestLoop loop = Counting("circle", Int(0), n, {Int(0)});
  const std::string count = loop.Invariant(loop.Last(0));
  loop.End({Next(loop), g.Op("Add", {loop.Value(1), count})});
  EXPECT_ERROR(Fetch(loop.Last(1), {{n, Scalar(2)}}).status(), InvalidArgument, "its own results");
}

TEST_P(Loops, KeepTheShapesThatNoIterationChanges) {
  TestLoop loop = Counting("grow", Int(0), n, {g.Const(Iota({1, 3})), g.Const(Iota({2}))});
  const std::string grown = g.Op("ConcatV2", {loop.Value(1), loop.Value(1), loop.Const(Scalar(0))});
  const Names exits = loop.End({Next(loop), grown, g.Op("Neg", {loop.Value(2)})});
  const GraphShapes shapes = ValueOf(InferShapes(*g.get()));
  EXPECT_EQ(shapes.Of(ValueOf(g.get()->FindTensor(exits[1]))).DebugString(), "[?,3]");
  EXPECT_EQ(shapes.Of(ValueOf(g.get()->FindTensor(exits[2]))).DebugString(), "[2]");
  EXPECT_EQ(ValueOf(Fetch(exits[1], {{n, Scalar(3)}})).shape(), TensorShape({8, 3}));
}

TEST_P(Loops, FuseProductsWithConstantsFromOutside) {
  TestLoop loop = Counting("power", Int(0), n, {g.Const(Values<float>({1, 2}, {1, 0}))});
  const std::string weights = loop.Invariant(g.Const(Values<float>({2, 2}, {1, 1, 1, 0})));
  const Names exits = loop.End({Next(loop), g.Op("MatMul", {loop.Value(1), weights})});
  EXPECT_TENSOR(ValueOf(Fetch(exits[1], {{n, Scalar(6)}})), Values<float>({1, 2}, {13, 8}));

  CallGraph call = g.Call({{n, Scalar(6)}}, {exits[1]});
  ASSERT_OK(ExtractLoops(&call));
  CallGraph body = CopyCall(*call.graph.NodeNamed("power")->attrs().at("body").func().body);
  Rewriter fuser(&body);
  ASSERT_OK(FuseLinearOps(&fuser, Precision::kFloat32));
  EXPECT_NE(OpsOf(body).find("_PackedContraction"), std::string::npos);
}

TEST_P(Loops, SwitchNTakesItsLastOutputByDefault) {
  const std::string branch = g.Op("_SwitchN", {Int(10), n}, {{"num_outs", 3}});
  const std::string taken = g.Op("Merge", {branch, branch + ":1", branch + ":2"}) + ":1";
  for (const auto& [index, output] : {std::pair{0, 0}, {1, 1}, {7, 2}, {-1, 2}}) {
    EXPECT_TENSOR(ValueOf(Fetch(taken, {{n, Scalar(index)}})), Scalar(output));
  }
}

}  // namespace
}  // namespace graphrun::test
