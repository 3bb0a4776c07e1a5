// Variables that plans take for constants.
#include <atomic>
#include <set>
#include <thread>

#include "runtime/executor/prepared_call.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

Tensor Filled(float value) { return Values<float>({2, 2}, {value, value, value, value}); }

// y = x * v, with x all ones, where v is a variable of either kind.
class BindingTest : public ::testing::TestWithParam<const char*> {
 protected:
  BindingTest() {
    g.Placeholder("x", {2, 2});
    g.Placeholder("value", {2, 2});
    for (const std::string name : {"v", "trained"}) {
      g.Add(name, GetParam(), {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape({2, 2})}});
      g.Add("read_" + name, IsResource() ? "ReadVariableOp" : "Identity", {name}, FloatAttr());
      g.Add("assign_" + name, IsResource() ? "AssignVariableOp" : "Assign", {name, "value"});
    }
    g.Add("y", "MatMul", {"x", "read_v"});
    g.Add("step", IsResource() ? "AssignAddVariableOp" : "AssignAdd", {"trained", "y"});
  }

  static bool IsResource() { return GetParam() == std::string_view("VarHandleOp"); }
  static AttrMap FloatAttr() { return IsResource() ? AttrMap{{"dtype", DT_FLOAT}} : AttrMap(); }

  void Start() { state = std::make_shared<SessionState>(g.get(), SessionOptions{.threads = 1}); }

  std::shared_ptr<PreparedCall> Prepare(const CallSignature& signature) {
    return ValueOf(PreparedCall::Create(state, signature));
  }

  void Assign(const std::string& name, float value) {
    std::vector<Tensor> none;
    ASSERT_OK(Prepare({{"value"}, {}, {"assign_" + name}})->Run({Filled(value)}, &none, {}));
  }

  static float First(Callable& call) {
    std::vector<Tensor> results;
    OrThrow(call.Run({Filled(1)}, &results));
    return *results.at(0).data<float>();
  }

  // Those that the call's plan reads while it runs.
  static int VariablesOf(PreparedCall& call) {
    return std::ranges::count_if(ValueOf(call.LayOut({Filled(1)})).steps,
                                 [](const Step& step) { return DeclaresVariable(*step.node); });
  }

  TestGraph g;
  std::shared_ptr<SessionState> state;
};

TEST_P(BindingTest, APlanFollowsEveryWrite) {
  Start();
  const auto call = Prepare({{"x"}, {"y"}});
  std::vector<Tensor> results;
  EXPECT_ERROR(call->Run({Filled(1)}, &results, {}), FailedPrecondition, "'v' has no value");
  Assign("v", 1);
  EXPECT_EQ(VariablesOf(*call), 0);
  for (int value = 2; value < 8; ++value) {
    Assign("v", value);
    EXPECT_EQ(First(*call), 2 * value);
  }
}

TEST_P(BindingTest, TrainingBindsItsFrozenLayersAndPlansOnce) {
  Start();
  Assign("v", 1);
  Assign("trained", 0);
  const auto step = Prepare({{"x"}, {"y"}, {"step"}});
  EXPECT_EQ(VariablesOf(*step), 1);
  const std::shared_ptr<Executor> first = ValueOf(step->ExecutorFor({Filled(1)}));
  for (int i = 0; i < 100; ++i) First(*step);
  EXPECT_EQ(ValueOf(step->ExecutorFor({Filled(1)})), first);
  EXPECT_EQ(First(*Prepare({{"x"}, {"read_trained"}})), 200);
}

TEST_P(BindingTest, AlternatingWritesAndRunsStopReplanningUntilTheWritesEnd) {
  for (const int runs_in_a_turn : {1, 50}) {
    Start();
    const auto call = Prepare({{"x"}, {"y"}});
    std::set<std::shared_ptr<Executor>> plans;
    for (int turn = 0; turn < 40; ++turn) {
      Assign("v", turn);
      for (int i = 0; i < runs_in_a_turn; ++i) {
        ASSERT_EQ(First(*call), 2 * turn);
        if (i + 1 == runs_in_a_turn) plans.insert(ValueOf(call->ExecutorFor({Filled(1)})));
      }
    }
    EXPECT_LE(plans.size(), 5);
    EXPECT_EQ(VariablesOf(*call), 1);
    for (int i = 0; i < 300; ++i) First(*call);
    EXPECT_EQ(VariablesOf(*call), 0);
  }
}

TEST_P(BindingTest, AVariableThatKeepsChangingIsPackedOnceForEachVersion) {
  Start();
  const auto call = Prepare({{"x"}, {"y"}});
  for (int value = 0; value < 5; ++value) {
    Assign("v", value);
    EXPECT_EQ(First(*call), 2 * value);
    if (value < 2) continue;
    ASSERT_EQ(VariablesOf(*call), 1);
    EXPECT_EQ(state->weights->TotalBytes(), 0);
    EXPECT_EQ(First(*call), 2 * value);
    EXPECT_GT(state->weights->TotalBytes(), 0);
  }
}

TEST_P(BindingTest, ARunSeesEveryWriteThatEndedBeforeItStarted) {
  // A ref variable is written in place, so there a reader may not overlap with a writer.
  std::mutex in_place;
  const auto exclude = [&] {
    return IsResource() ? std::unique_lock<std::mutex>() : std::unique_lock(in_place);
  };
  for (int trial = 0; trial < 30; ++trial) {
    Start();
    Assign("v", 0);
    const auto call = Prepare({{"x"}, {"y"}});
    std::atomic<int> written = 0;
    const auto read = [&] {
      for (int least = 0; least < 4;) {
        least = written;
        const auto lock = exclude();
        EXPECT_GE(First(*call), 2 * least);
      }
    };
    const std::jthread readers[] = {std::jthread(read), std::jthread(read)};
    for (int value = 1; value <= 4; ++value) {
      const auto lock = exclude();
      Assign("v", value);
      written = value;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, BindingTest, ::testing::Values("VarHandleOp", "VariableV2"));

const AttrMap kMatrixVariable = {
    {"dtype", DT_FLOAT}, {"shape", TensorShape({2, 2})}, {"shared_name", "v"}};

// Adds `y`, which reads the variable after `write` has set it to the feed.
void ExpectTheWriteIsSeen(TestGraph& g, const std::string& write, Feeds feeds) {
  g.Add("y", "Neg", {g.Op("ReadVariableOp", {"v", "^" + write}, {{"dtype", DT_FLOAT}})});
  Session session(g.get());
  ASSERT_OK(session.AssignVariable(*g.get()->NodeNamed("v"), Filled(1)));
  for (auto& [name, value] : feeds) value = ValueOf(session.Run({}, {"v"})).at(0);
  feeds.emplace_back("x", Filled(5));
  EXPECT_TENSOR(ValueOf(session.Run(feeds, {"y"})).at(0), Filled(-5));
}

TEST(Binding, AHandleThatIsFedMayBeAnyVariables) {
  TestGraph g;
  g.Add("v", "VarHandleOp", {}, kMatrixVariable);
  const std::string handle = g.Placeholder("handle", TensorShape(), DT_RESOURCE);
  ExpectTheWriteIsSeen(g, g.Op("AssignVariableOp", {handle, g.Placeholder("x", {2, 2})}),
                       {{handle, {}}});
}

TEST(Binding, AFunctionMayDeclareTheSameVariable) {
  TestGraph g;
  g.Add("v", "VarHandleOp", {}, kMatrixVariable);
  const NameAttrList set = TestFunction("set", {DT_FLOAT}, [](TestGraph& f, const Names& in) {
    return Names{"^" + f.Op("AssignVariableOp", {f.Op("VarHandleOp", {}, kMatrixVariable), in[0]})};
  });
  ExpectTheWriteIsSeen(
      g, g.Op("StatefulPartitionedCall", {g.Placeholder("x", {2, 2})}, CallOf(set)), {});
}

TEST(Binding, ALoopCanWaitForAnotherThread) {
  TestGraph g;
  const AttrMap flag = {{"dtype", DT_BOOL}, {"shape", TensorShape()}};
  g.Add("waits", "VarHandleOp", {}, flag);
  g.Add("turns", "VarHandleOp", {}, {{"dtype", DT_INT64}, {"shape", TensorShape()}});
  const DataTypeVector types = {DT_RESOURCE, DT_RESOURCE};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& in) {
    return Names{f.Op("ReadVariableOp", {in[0]}, {{"dtype", DT_BOOL}})};
  });
  const NameAttrList body = TestFunction("body", types, [](TestGraph& f, const Names& in) {
    return Names{in[0], in[1], "^" + f.Op("AssignVariableOp", {in[1], f.Const(Scalar<int64>(1))})};
  });
  g.Add("loop", "While", {"waits", "turns"}, {{"cond", cond}, {"body", body}});
  Session session(g.get());
  const Node& waits = *g.get()->NodeNamed("waits");
  ASSERT_OK(session.AssignVariable(waits, Scalar(true)));
  const std::jthread other([&] {
    while (!session.ReadVariable(*g.get()->NodeNamed("turns")).ok()) std::this_thread::yield();
    EXPECT_OK(session.AssignVariable(waits, Scalar(false)));
  });
  EXPECT_OK(session.Run({}, {}, {"loop"}).status());
}

}  // namespace
}  // namespace graphrun::test
