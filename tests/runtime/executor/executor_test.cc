#include "runtime/executor/executor.h"

#include "runtime/registry/resource_store.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// Runs another plan within its step.
Executor* nested_executor = nullptr;

class NestedOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    std::vector<Tensor> results;
    OP_REQUIRES_OK(context,
                   nested_executor->Run({context->input(0)}, StepOf(context).run(), &results));
    context->set_output(0, results[0]);
  }
};

REGISTER_OP("TestNested").Input("x: float").Output("y: float");
REGISTER_KERNEL_BUILDER(Name("TestNested").Device(DEVICE_CPU), NestedOp);

class Execution : public ::testing::TestWithParam<bool> {
 protected:
  Plan Compile(const CallGraph& call) {
    Plan plan = LayOutPlan(call, ValueOf(PlaceNodes(call)));
    OrThrow(InstantiatePlan(environment, &plan));
    return plan;
  }

  StatusOr<Tensor> Fetch(const std::string& name, const Feeds& feeds = {},
                         const std::vector<std::string>& targets = {}) {
    if (!session) session.emplace(g.get(), SessionOptions{.optimize = GetParam()});
    TF_ASSIGN_OR_RETURN(const std::vector<Tensor> results, session->Run(feeds, {name}, targets));
    return results[0];
  }

  std::string Number(float value) { return g.Const(Scalar(value)); }

  ResourceStore resources;
  WeightCache weights;
  KernelEnvironment environment{&resources, &weights};
  TestGraph g;
  std::optional<Session> session;
};

INSTANTIATE_TEST_SUITE_P(Optimize, Execution, ::testing::Bool());

TEST_P(Execution, ARepeatedRunAllocatesOnlyItsResult) {
  std::string y = g.Placeholder("x", {8, 8});
  for (int i = 0; i < 10; ++i) y = g.Op("Neg", {g.Op("MatMul", {y, "x"})});
  const Feeds feeds = {{"x", Iota({8, 8})}};
  Executor executor(Compile(g.Call(feeds, {y})));
  CountingAllocator allocator;
  BufferPool buffers(&allocator);
  RunState run{&buffers};
  std::vector<Tensor> results;
  ASSERT_OK(executor.Run({feeds[0].second}, &run, &results));
  EXPECT_EQ(allocator.count, 2);
  ASSERT_OK(executor.Run({feeds[0].second}, &run, &results));
  EXPECT_EQ(allocator.count, 3);
}

TEST_P(Execution, LargeValuesShareTheArenaAndResultsStayOutOfIt) {
  std::string y = g.Placeholder("x", {64, 64});
  for (int i = 0; i < 10; ++i) y = g.Op("Tanh", {g.Op("MatMul", {y, "x"})});
  y = g.Op("Reshape", {y, g.Const(Vector<int32>({-1}))});
  const Feeds feeds = {{"x", Iota({64, 64})}};
  Plan plan = Compile(g.Call(feeds, {y}));
  MarkResultSteps(&plan);
  Executor executor(std::move(plan));
  CountingAllocator allocator;
  BufferPool buffers(&allocator);
  RunState run{&buffers};
  std::vector<Tensor> results;
  ASSERT_OK(executor.Run({feeds[0].second}, &run, &results));
  const int first_run = allocator.count;
  ASSERT_OK(executor.Run({feeds[0].second}, &run, &results));
  EXPECT_EQ(allocator.count, first_run + 1);
  EXPECT_FALSE(IsInArena(results[0]));
  EXPECT_LT(buffers.kept_bytes(), 3 * results[0].TotalBytes());
}

TEST_P(Execution, DoesNotOverwriteAValueThatIsStillNeeded) {
  const std::string a = g.Op("Neg", {g.Placeholder("x", {2})});
  g.Add("y", "Sub", {g.Op("Square", {g.Op("Identity", {a})}), g.Op("Add", {a, a})});
  EXPECT_TENSOR(ValueOf(Fetch("y", {{"x", Vector<float>({1, 3})}})), Vector<float>({3, 15}));
}

TEST_P(Execution, AKernelCanRunANestedPlan) {
  const Feeds feeds = {{g.Placeholder("x", TensorShape()), Scalar(3.F)}};
  Executor square(Compile(g.Call(feeds, {g.Op("Square", {"x"})})));
  nested_executor = &square;
  g.Add("y", "TestNested", {g.Op("Add", {g.Op("TestNested", {"x"}), "x"})});
  EXPECT_TENSOR(ValueOf(Fetch("y", feeds)), Scalar(144.F));
}

TEST_P(Execution, OnlyTheTakenBranchRuns) {
  g.Add("cond", "Switch", {g.Placeholder("x", {kUnknownDim}), g.Placeholder("p", {}, DT_BOOL)});
  g.Add("wrong", "Add", {"cond:1", g.Const(Iota({3}))});
  g.Add("y", "Merge", {"wrong", g.Op("Neg", {"cond:0"})});
  const Feeds feeds = {{"x", Iota({2})}, {"p", Scalar(false)}};
  EXPECT_TENSOR(ValueOf(Fetch("y", feeds, {"wrong"})), Vector<float>({0, -1}));
  EXPECT_TENSOR(ValueOf(Fetch("y:1", feeds)), Scalar<int32>(1));
  EXPECT_ERROR(Fetch("wrong", feeds).status(), InvalidArgument, "'wrong:0' has no value");
  EXPECT_ERROR(Fetch("y", {feeds[0], {"p", Scalar(true)}}).status(), InvalidArgument,
               "node 'wrong' (Add): shapes [2] and [3] do not broadcast");
}

TEST_P(Execution, DeadnessCrossesControlEdgesExceptIntoATrigger) {
  g.Add("cond", "Switch", {Number(1), g.Const(Scalar(false))});
  const std::string dead = "^" + g.Op("NoOp", {"^" + g.Op("Identity", {"cond:1"})});
  g.Add("both_dead", "Merge", {g.Const(Scalar(2.F), {dead}), "cond:1"});
  g.Add("triggered", "Identity", {Number(3), "^" + g.Op("ControlTrigger", {dead})});
  EXPECT_ERROR(Fetch("both_dead").status(), InvalidArgument, "branch that was not taken");
  EXPECT_TENSOR(ValueOf(Fetch("triggered")), Scalar(3.F));
}

TEST_P(Execution, VariablesOutliveRunsAndPlans) {
  g.Variable("v", TensorShape());
  g.Add("init", "Assign", {"v", g.Add("one", "Identity", {Number(1)})});
  g.Add("double", "Assign", {"v", g.Op("Add", {"v", "v"})});
  EXPECT_ERROR(Fetch("double").status(), FailedPrecondition, "variable 'v' has no value");
  const Tensor initial = ValueOf(Fetch("init"));
  EXPECT_TENSOR(ValueOf(Fetch("double")), Scalar(2.F));
  std::vector<std::string> targets;
  for (int i = 0; i < 40; ++i) {  // More signatures than a session keeps prepared.
    targets.emplace_back("one");
    EXPECT_TENSOR(ValueOf(Fetch("one", {}, targets)), Scalar(1.F));
  }
  EXPECT_TENSOR(ValueOf(Fetch("double")), Scalar(4.F));
  EXPECT_TENSOR(initial, Scalar(1.F));
}

TEST_P(Execution, IdentityOfARefSeesALaterAssignmentAndSnapshotDoesNot) {
  g.Add("init", "Assign", {g.Variable("v", TensorShape()), Number(1)});
  g.Add("alias", "Identity", {"v"});
  g.Add("copy", "Snapshot", {"v"});
  g.Add("set", "Assign", {"v", Number(5), "^alias", "^copy"});
  g.Add("y", "Sub", {"alias", "copy", "^set"});
  ASSERT_OK(Fetch("init").status());
  EXPECT_TENSOR(ValueOf(Fetch("y")), Scalar(4.F));
}

TEST_P(Execution, AProductWithOneKeepsTheValueFromBeforeAnAssignment) {
  g.Add("init", "Assign", {g.Variable("v", TensorShape()), Number(2)});
  g.Add("old", "Mul", {g.Op("Identity", {"v"}), Number(1)});
  g.Add("y", "Sub", {g.Op("Assign", {"v", Number(5), "^old"}), "old"});
  ASSERT_OK(Fetch("init").status());
  EXPECT_TENSOR(ValueOf(Fetch("y")), Scalar(3.F));
}

TEST_P(Execution, ReadersRunBeforeUnorderedWriters) {
  g.Add("init", "Assign", {g.Variable("v", TensorShape()), Number(1)});
  g.Add("set", "Assign", {"v", Number(5)});
  g.Add("y", "Add", {"set", g.Op("Neg", {g.Op("Identity", {"v"})})});
  ASSERT_OK(Fetch("init").status());
  EXPECT_TENSOR(ValueOf(Fetch("y")), Scalar(4.F));
}

TEST_P(Execution, AssignValidatesShapesUnlessToldNotTo) {
  g.Variable("v", {2});
  g.Add("checked", "Assign", {"v", g.Const(Iota({3}))});
  g.Add("unchecked", "Assign", {"v", g.Const(Iota({3}))}, {{"validate_shape", false}});
  g.Add("shape", "Shape", {"v"});
  EXPECT_ERROR(Fetch("checked").status(), InvalidArgument, "has shape [2], but the value has [3]");
  ASSERT_OK(Fetch("unchecked").status());
  EXPECT_TENSOR(ValueOf(Fetch("shape")), Vector<int32>({3}));
}

TEST_P(Execution, AssigningToAFrozenVariableFailsOnlyIfItRuns) {
  g.Add("cond", "RefSwitch", {Number(1), g.Placeholder("training", TensorShape(), DT_BOOL)});
  g.Add("y", "Merge", {"cond:0", g.Op("Assign", {"cond:1", Number(2)})});
  EXPECT_TENSOR(ValueOf(Fetch("y", {{"training", Scalar(false)}})), Scalar(1.F));
  EXPECT_ERROR(Fetch("y", {{"training", Scalar(true)}}).status(), InvalidArgument, "was frozen");
}

}  // namespace
}  // namespace graphrun::test
